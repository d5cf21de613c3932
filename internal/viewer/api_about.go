package viewer

import (
	"context"
	"slices"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/model"
)

// About says what there is to show.
type About struct {
	Recordings []string `json:"recordings"`
	// Older names what the flame graphs are compared with, if anything.
	Older    string         `json:"older,omitempty"`
	Profiles []profile.Type `json:"profiles"`
	// TraceTypes can be cut to a window.
	TraceTypes []profile.Type `json:"trace_types"`
}

func (s *Server) about(_ context.Context, one *subject, q *query) (*About, error) {
	about := &About{Profiles: []profile.Type{}, TraceTypes: profile.TraceTypes}
	for _, other := range s.subjects {
		about.Recordings = append(about.Recordings, other.Name)
	}
	if older, ok := s.older[one.Recording]; ok {
		about.Older = older.Name
	}
	if whole, err := one.whole(); err == nil { // the report tells the error
		about.Profiles = append(profileTypes(whole, one.LoneType()), one.perfTypes()...)
		if whole.Summary != nil {
			about.TraceTypes = slices.Concat(about.TraceTypes, one.perfTypes())
		}
	}
	return about, q.err
}

// profileTypes lists those that a report shows the recording to have, but for perf's.
func profileTypes(r *model.Report, lone profile.Type) []profile.Type {
	if !slices.Contains([]profile.Type{"", profile.Heap, profile.Allocs, profile.Perf}, lone) {
		return []profile.Type{lone}
	}
	types := []profile.Type{}
	add := func(present bool, these ...profile.Type) {
		if present {
			types = append(types, these...)
		}
	}
	hasTrace := r.Summary != nil
	add(r.CPUProfile != nil || hasTrace && r.CPU != nil, profile.CPU)
	add(hasTrace, profile.Wall)
	add(hasTrace && r.Path != nil, profile.Critical)
	add(r.Traced != nil, profile.Calls)
	add(r.Memory != nil && r.Memory.Allocated != nil, profile.Allocs)
	add(r.Memory != nil && r.Memory.InUse != nil, profile.Heap)
	add(r.Memory != nil && r.Memory.Snapshot != nil, profile.Retained)
	add(hasTrace, profile.Sync, profile.Net, profile.Syscall, profile.Sched)
	add(r.Contention != nil && r.Contention.OtherWaiters != nil, profile.Block)
	add(r.Contention != nil && r.Contention.LockHolders != nil, profile.Mutex)
	add(r.Stacks != nil, profile.Goroutine)
	add(r.Leaks != nil, profile.Leak)
	return types
}

// perfTypes has a type for each event that perf sampled.
func (one *subject) perfTypes() (types []profile.Type) {
	whole, err := one.whole()
	if err != nil || whole.Perf == nil { // the report tells the error
		return nil
	}
	for _, e := range whole.Perf.Events {
		types = append(types, profile.PerfEvent(e.Event))
	}
	return types
}
