package profile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/trace"
)

// standardMeasures are the measures and units of Go's own profiles. Others are named by the program.
var standardMeasures = strings.Fields(`samples cpu wall alloc_objects alloc_space inuse_objects inuse_space
	objects space contentions delay goroutine goroutines goroutineleak threadcreate trace count bytes nanoseconds
	retained_objects retained_space`)

// Renamed returns the file's figures under new names. It is built field by
// field, so text that is not named here stays behind.
func (f *File) Renamed(names trace.Renamer) *File {
	measure := func(word string) string {
		if slices.Contains(standardMeasures, word) {
			return word
		}
		return names.Text(word)
	}
	valueType := func(t *pprof.ValueType) *pprof.ValueType {
		return &pprof.ValueType{Type: measure(t.Type), Unit: measure(t.Unit)}
	}
	old := f.data
	data := &pprof.Profile{
		DefaultSampleType: measure(old.DefaultSampleType), TimeNanos: old.TimeNanos,
		DurationNanos: old.DurationNanos, Period: old.Period,
	}
	if old.PeriodType != nil {
		data.PeriodType = valueType(old.PeriodType)
	}
	for _, t := range old.SampleType {
		data.SampleType = append(data.SampleType, valueType(t))
	}
	for _, comment := range old.Comments {
		if comment != inUseIsWhole && comment != inUseIsExact {
			comment = names.Text(comment)
		}
		data.Comments = append(data.Comments, comment)
	}
	locations := renameCode(data, old, names)
	for _, s := range old.Sample {
		sample := renameLabels(s, names)
		for _, l := range s.Location {
			sample.Location = append(sample.Location, locations[l])
		}
		data.Sample = append(data.Sample, sample)
	}
	return &File{data: data, Type: f.Type, AsItIs: f.AsItIs}
}

// renameCode gives data the mappings, functions and locations of old.
func renameCode(data, old *pprof.Profile, names trace.Renamer) map[*pprof.Location]*pprof.Location {
	mappings := map[*pprof.Mapping]*pprof.Mapping{}
	for _, m := range old.Mapping {
		mappings[m] = &pprof.Mapping{
			ID: m.ID, Start: m.Start, Limit: m.Limit, Offset: m.Offset, File: names.Text(m.File),
			BuildID: names.Text(m.BuildID), HasFunctions: m.HasFunctions, HasFilenames: m.HasFilenames,
			HasLineNumbers: m.HasLineNumbers, HasInlineFrames: m.HasInlineFrames,
		}
		data.Mapping = append(data.Mapping, mappings[m])
	}
	functions := map[*pprof.Function]*pprof.Function{}
	for _, f := range old.Function {
		name, file := names.Frame(cmp.Or(f.Name, f.SystemName), f.Filename)
		functions[f] = &pprof.Function{ID: f.ID, Name: name, SystemName: name, Filename: file, StartLine: f.StartLine}
		data.Function = append(data.Function, functions[f])
	}
	locations := map[*pprof.Location]*pprof.Location{}
	for _, l := range old.Location {
		location := &pprof.Location{ID: l.ID, Mapping: mappings[l.Mapping], Address: l.Address, IsFolded: l.IsFolded}
		for _, line := range l.Line {
			location.Line = append(location.Line, pprof.Line{
				Function: functions[line.Function], Line: line.Line, Column: line.Column,
			})
		}
		locations[l], data.Location = location, append(data.Location, location)
	}
	return locations
}

// renameLabels returns a sample's values and labels. Numbers, which may be ids,
// become text, but for the size of a heap profile's objects.
func renameLabels(s *pprof.Sample, names trace.Renamer) *pprof.Sample {
	sample := &pprof.Sample{Value: s.Value, Label: map[string][]string{}}
	add := func(key, value string) {
		key = names.Text(key)
		sample.Label[key] = append(sample.Label[key], names.Text(value))
	}
	for _, key := range slices.Sorted(maps.Keys(s.Label)) {
		for _, value := range s.Label[key] {
			add(key, value)
		}
	}
	for key, numbers := range s.NumLabel {
		if key == "bytes" {
			sample.NumLabel = map[string][]int64{key: numbers}
			continue
		}
		for _, n := range numbers {
			add(key, strconv.FormatInt(n, 10))
		}
	}
	return sample
}
