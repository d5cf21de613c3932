package attach

import (
	"context"
	"net/url"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// series is the snapshots of one profile. The server could work out a
// difference itself, but would subtract the memory in use as well.
type series struct {
	*session
	kind    recording.FileKind
	opening *profile.File
}

func (s *session) newSeries() (all []*series) {
	for _, kind := range []recording.FileKind{
		recording.KindHeap, recording.KindBlock, recording.KindMutex, recording.KindGoroutine,
	} {
		if s.wants(kind) {
			all = append(all, &series{session: s, kind: kind})
		}
	}
	return all
}

// each returns one request for each series.
func each(all []*series, request func(*series, context.Context)) (requests []func(context.Context)) {
	for _, one := range all {
		requests = append(requests, func(ctx context.Context) { request(one, ctx) })
	}
	return requests
}

// fetchEnd has the server run a GC cycle, since a heap profile is as of the last one, however long ago that was.
func (s *series) fetchEnd(ctx context.Context) (*profile.File, error) {
	request := ask{name: string(s.kind)}
	if s.GC && s.kind == recording.KindHeap {
		request.query = url.Values{"gc": {"1"}}
	}
	return s.profile(ctx, s.kind, request)
}

func (s *series) open(ctx context.Context) {
	file, err := s.fetchEnd(ctx)
	if !s.fail(s.kind, err) && !s.fail(s.kind, s.files.PutProfile(recording.PeriodicFile(s.kind, 0), s.kind, file)) {
		s.opening = file
	}
}

// addPeriodic leaves something to go by if the server dies, and shows growth if it does not.
// It asks in turn, so that one connection serves, which a trace then shows to be a profiler's.
func addPeriodic(ctx context.Context, all []*series) (anyWorked bool) {
	for _, s := range all {
		file, err := s.profile(ctx, s.kind, ask{name: string(s.kind)})
		if err == nil && !s.fail(s.kind, s.files.AddPeriodic(s.kind, file)) {
			anyWorked = true
		}
	}
	return anyWorked
}

func (s *series) close(ctx context.Context) {
	closing, err := s.fetchEnd(ctx)
	if s.fail(s.kind, err) {
		return
	}
	s.noteSettings(ctx, closing)
	if s.kind != recording.KindGoroutine {
		// Failing that, the closing snapshot is kept, and readers meet the same trouble and say so.
		if delta, err := closing.Since(s.opening); err == nil {
			closing = delta
		}
	}
	closing.DropProfilers() // for other tools, too
	s.fail(s.kind, s.files.PutProfile(recording.ProfileFile(s.kind), s.kind, closing))
}

// noteSettings writes down what a profile shows of the server.
func (s *series) noteSettings(ctx context.Context, closing *profile.File) {
	switch s.kind {
	case recording.KindHeap:
		s.update(func(m *recording.Manifest) { m.Rates.MemBytes = int(closing.BytesPerSample()) })
		if closing.BytesPerSample() == 0 {
			s.warn("the heap profile is empty, because the server has it off; leave runtime.MemProfileRate as it is")
		}
	case recording.KindGoroutine:
		s.update(func(m *recording.Manifest) { m.Modules = stack.ModulesOfMain(closing.FileOf("main.main")) })
	case recording.KindBlock:
		if closing.Empty() {
			s.warn("the block profile is empty, because the server has it off; " +
				"turn it on with runtime.SetBlockProfileRate(10000)")
		}
	case recording.KindMutex:
		fraction := s.server.mutexFraction(ctx)
		s.update(func(m *recording.Manifest) { m.Rates.MutexFraction = fraction })
		if fraction == 0 && closing.Empty() {
			s.warn("the mutex profile is empty, because the server has it off; " +
				"turn it on with runtime.SetMutexProfileFraction(10)")
		}
	}
}
