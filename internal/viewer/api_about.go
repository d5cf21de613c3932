package viewer

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// About says what there is to show.
type About struct {
	// Recordings has the end of each one's path that tells it from the others. Links name it so.
	Recordings []string `json:"recordings"`
	// Damaged says which files could not be read, and why.
	Damaged []string `json:"damaged"`
	// Older names what the flame graphs are compared with, if anything.
	Older    string         `json:"older,omitempty"`
	Profiles []profile.Type `json:"profiles"`
	// TraceTypes can be cut to a window.
	TraceTypes []profile.Type `json:"trace_types"`
}

func (s *Server) about(_ context.Context, one *subject, _ *query) (*About, error) {
	about := &About{Damaged: []string{}, Profiles: []profile.Type{}, TraceTypes: profile.TraceTypes}
	for _, other := range s.subjects {
		about.Recordings = append(about.Recordings, other.key)
	}
	if older, ok := s.older[one.Recording]; ok {
		about.Older = older.Name
	}
	if whole, err := one.whole(); err == nil { // the report tells the error
		about.Damaged = append(about.Damaged, whole.Damaged...)
		about.Profiles = one.profileTypes(whole)
		if whole.Summary != nil {
			about.TraceTypes = slices.Concat(about.TraceTypes, one.perfTypes())
		}
	}
	return about, nil
}

// profileTypes lists those that a report shows the recording to have.
func (one *subject) profileTypes(r *model.Report) []profile.Type {
	lone := one.LoneType()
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
	return append(types, one.perfTypes()...)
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

// shortestUnique returns the fewest last elements of a path that no other path ends in.
func shortestUnique(path string, all []*session.Recording) string {
	elements := strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
	for i := range slices.Backward(elements) {
		end := strings.Join(elements[i:], "/")
		isAlike := func(r *session.Recording) bool {
			return r.Name != path && strings.HasSuffix("/"+filepath.ToSlash(filepath.Clean(r.Name)), "/"+end)
		}
		if !slices.ContainsFunc(all, isAlike) {
			return end
		}
	}
	return path
}

// subjectOf returns the recording that a query names, or else the first.
func (s *Server) subjectOf(q *query) *subject {
	i := slices.IndexFunc(s.subjects, func(one *subject) bool { return one.key == q.Get("rec") })
	if i < 0 && q.Has("rec") {
		q.failf("this input has no recording named %q", q.Get("rec"))
	}
	return s.subjects[max(0, i)]
}
