package perfetto

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// imported is what Perfetto's trace processor makes of a file. It is built by
// that program's rules, and fails wherever the program would drop something.
type imported struct {
	epoch    time.Time
	tracks   map[uint64]*importedTrack
	slices   []*slice // by start
	flows    [][2]*slice
	counters map[string][]reading // by path
	warnings []string
}

type importedTrack struct {
	path string
	unit string // of a counter
	open []*slice
}

type slice struct {
	track, category, name string
	start, end            time.Duration
	stack                 string // as tracetest writes one
	args                  map[string]any
	parent                *slice
}

type importer struct {
	*imported
	t        failer
	interned map[entryKey]node
	cleared  map[uint64]bool // by sequence
	sources  map[uint64]*slice
}

type entryKey struct {
	sequence uint64
	table    protoreflect.Name
	id       uint64
}

func load(t failer, packets []node) *imported {
	im := &importer{
		imported: &imported{tracks: map[uint64]*importedTrack{}, counters: map[string][]reading{}},
		t:        t, interned: map[entryKey]node{}, cleared: map[uint64]bool{}, sources: map[uint64]*slice{},
	}
	type timed struct {
		node
		*slice
	}
	var events []timed
	for _, p := range packets {
		im.define(p)
		if p.has("track_event") {
			events = append(events, timed{p.child("track_event"), im.resolve(p)})
		}
	}
	slices.SortStableFunc(events, func(a, b timed) int { return cmp.Compare(a.start, b.start) })
	for _, e := range events {
		im.apply(e.node, e.slice)
	}
	for _, track := range im.tracks {
		im.demand(len(track.open) == 0, "a slice on %s never ends", track.path)
	}
	return im.imported
}

func (im *importer) demand(ok bool, format string, args ...any) {
	if !ok {
		im.t.Fatalf(format, args...)
	}
}

func hasFlag(p node, name protoreflect.Name) bool {
	return p.uint("sequence_flags")&uint64(p.Descriptor().Enums().ByName("SequenceFlags").Values().ByName(name).
		Number()) != 0
}

func (im *importer) define(p node) {
	sequence := p.uint("trusted_packet_sequence_id")
	if hasFlag(p, "SEQ_INCREMENTAL_STATE_CLEARED") {
		im.demand(!im.cleared[sequence] && p.has("first_packet_on_sequence"), "sequence %d starts twice", sequence)
		im.cleared[sequence] = true
	}
	im.demand(sequence != 0 && im.cleared[sequence], "sequence %d has not started", sequence)
	for table := range p.child("interned_data").Range {
		for _, entry := range p.child("interned_data").children(string(table.Name())) {
			key := entryKey{sequence, table.Name(), entry.uint("iid")}
			im.demand(key.id != 0 && im.interned[key].Message == nil, "%v is defined twice, or as 0", key)
			im.interned[key] = entry
		}
	}
	if p.has("clock_snapshot") {
		snapshot, clocks := p.child("clock_snapshot"), map[protoreflect.Name]uint64{}
		for _, clock := range snapshot.children("clocks") {
			clocks[snapshot.field("primary_trace_clock").Enum().Values().
				ByNumber(protoreflect.EnumNumber(clock.uint("clock_id"))).Name()] = clock.uint("timestamp")
		}
		_, hasBoot := clocks["BUILTIN_CLOCK_BOOTTIME"]
		im.demand(hasBoot && im.epoch.IsZero() &&
			snapshot.enum("primary_trace_clock") == "BUILTIN_CLOCK_BOOTTIME", "a bad clock snapshot")
		im.epoch = time.Unix(0, int64(clocks["BUILTIN_CLOCK_REALTIME"]-clocks["BUILTIN_CLOCK_BOOTTIME"]))
	}
	if p.has("track_descriptor") {
		d, track := p.child("track_descriptor"), new(importedTrack)
		im.demand(d.uint("uuid") != 0 && im.tracks[d.uint("uuid")] == nil, "track %d is described twice",
			d.uint("uuid"))
		if process := d.child("process"); d.has("process") {
			track.path = fmt.Sprint(process.get("process_name"), " ", process.get("pid"))
		} else {
			track.path = im.track(d.uint("parent_uuid")).path + "/" + d.get("name").String()
		}
		if d.has("counter") {
			track.unit = d.child("counter").enum("unit")
		}
		im.tracks[d.uint("uuid")] = track
	}
}

func (im *importer) track(uuid uint64) *importedTrack {
	im.demand(im.tracks[uuid] != nil, "track %d is used before it is described", uuid)
	return im.tracks[uuid]
}

// resolve looks up an event's ids among those that the file has defined so far.
func (im *importer) resolve(p node) *slice {
	find := func(table protoreflect.Name, id uint64) node {
		entry, ok := im.interned[entryKey{p.uint("trusted_packet_sequence_id"), table, id}]
		im.demand(ok && hasFlag(p, "SEQ_NEEDS_INCREMENTAL_STATE"), "%s %d is undefined, or used without the flag",
			table, id)
		return entry
	}
	e := p.child("track_event")
	s := &slice{
		track: im.track(e.uint("track_uuid")).path, start: time.Duration(p.uint("timestamp")),
		name: e.get("name").String(), args: map[string]any{},
	}
	im.demand(p.has("timestamp") && s.start >= 0, "an event on %s has no valid time", s.track)
	if e.has("name_iid") {
		s.name = find("event_names", e.uint("name_iid")).get("name").String()
	}
	for _, id := range e.list("category_iids") {
		s.category += find("event_categories", id.Uint()).get("name").String()
	}
	for _, arg := range e.children("debug_annotations") {
		value := arg.Get(arg.WhichOneof(arg.Descriptor().Oneofs().ByName("value")))
		s.args[find("debug_annotation_names", arg.uint("name_iid")).get("name").String()] = value.Interface()
	}
	if e.has("callstack_iid") {
		var frames []string
		for _, id := range slices.Backward(find("callstacks", e.uint("callstack_iid")).list("frame_ids")) {
			frame := find("frames", id.Uint())
			find("mapping_paths", find("mappings", frame.uint("mapping_id")).list("path_string_ids")[0].Uint())
			find("source_paths", frame.uint("source_path_iid"))
			frames = append(frames, fmt.Sprintf("%s:%d",
				find("function_names", frame.uint("function_name_id")).get("str").Bytes(), frame.uint("line_number")))
		}
		s.stack = strings.Join(frames, " < ")
		im.demand(s.stack != "", "an empty stack")
	}
	return s
}

func (im *importer) apply(e node, s *slice) {
	track, kind := im.track(e.uint("track_uuid")), e.enum("type")
	im.demand((kind == "TYPE_COUNTER") == (track.unit != ""), "%s on %s", kind, track.path)
	if len(track.open) > 0 {
		s.parent = track.open[len(track.open)-1]
	}
	switch kind {
	case "TYPE_COUNTER":
		im.demand(e.has("counter_value") && e.get("counter_value").Int() >= 0, "%s has no valid value", track.path)
		im.counters[track.path] = append(im.counters[track.path], reading{s.start, e.get("counter_value").Int()})
		return
	case "TYPE_SLICE_END":
		im.demand(s.parent != nil, "an end on %s at %v has no beginning", track.path, s.start)
		s.parent.end, track.open = s.start, track.open[:len(track.open)-1]
		for name, value := range s.args {
			s.parent.args[name] = value
		}
		return
	case "TYPE_SLICE_BEGIN":
		track.open = append(track.open, s)
	}
	im.demand(s.name != "" && s.category != "", "a slice on %s has no name or category", track.path)
	// Only regions, and what a goroutine does, are inside anything.
	nests := s.category == "region" || s.category == "wake" ||
		s.category == "state" && s.parent != nil && s.parent.category == "goroutine"
	im.demand(nests || s.parent == nil && s.category != "state", "%s on %s at %v is at the wrong depth", s.name,
		track.path, s.start)
	s.end, im.slices = s.start, append(im.slices, s)
	for _, id := range e.list("flow_ids") {
		_, used := im.sources[id.Uint()]
		im.demand(!used, "flow %d begins twice", id.Uint())
		im.sources[id.Uint()] = s
	}
	for _, id := range e.list("terminating_flow_ids") {
		im.demand(im.sources[id.Uint()] != nil, "flow %d ends, and is not under way", id.Uint())
		im.flows = append(im.flows, [2]*slice{im.sources[id.Uint()], s})
		im.sources[id.Uint()] = nil
	}
}
