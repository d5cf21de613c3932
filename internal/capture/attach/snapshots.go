package attach

import (
	"context"
	"net/url"
	"slices"
	"sync"

	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/recording"
)

// series is the snapshots of one profile. The server could work out a
// difference itself, but would subtract the memory in use as well.
type series struct {
	*session
	kind    recording.FileKind
	opening *profile.File
}

// openSnapshots returns a series for each profile that the server has.
func (s *session) openSnapshots(ctx context.Context) []*series {
	var all []*series
	var fetches sync.WaitGroup
	for _, kind := range []recording.FileKind{recording.KindHeap, recording.KindBlock, recording.KindMutex, recording.KindGoroutine} {
		if s.wants(kind) {
			one := &series{session: s, kind: kind}
			all = append(all, one)
			fetches.Go(func() { one.open(ctx) })
		}
	}
	fetches.Wait()
	return slices.DeleteFunc(all, func(one *series) bool { return one.opening == nil })
}

func (s *series) fetchEnd(ctx context.Context) (*profile.File, error) {
	var query url.Values
	if s.GC && s.kind == recording.KindHeap {
		query = url.Values{"gc": {"1"}}
	}
	return s.server.profile(ctx, s.kind, query, 0)
}

func (s *series) open(ctx context.Context) {
	if file, err := s.fetchEnd(ctx); !s.fail(s.kind, err) && !s.fail(s.kind, s.files.PutProfile(recording.PeriodicFile(s.kind, 0), s.kind, file)) {
		s.opening = file
	}
}

// addPeriodic leaves something to go by if the server dies, and shows growth if it does not.
func (s *series) addPeriodic(ctx context.Context) bool {
	file, err := s.server.profile(ctx, s.kind, nil, 0)
	return err == nil && !s.fail(s.kind, s.files.AddPeriodic(s.kind, file))
}

func (s *series) close(ctx context.Context) {
	closing, err := s.fetchEnd(ctx)
	if s.fail(s.kind, err) {
		return
	}
	s.noteRate(ctx, closing)
	if s.kind != recording.KindGoroutine {
		// Failing that, the closing snapshot is kept, and readers meet the same trouble and say so.
		if delta, err := closing.Since(s.opening); err == nil {
			closing = delta
		}
	}
	s.fail(s.kind, s.files.PutProfile(recording.ProfileFile(s.kind), s.kind, closing))
}

func (s *series) noteRate(ctx context.Context, closing *profile.File) {
	switch s.kind {
	case recording.KindHeap:
		s.update(func(m *recording.Manifest) { m.Rates.MemBytes = int(closing.BytesPerSample()) })
		if closing.BytesPerSample() == 0 {
			s.warn("the heap profile is empty, because the server has it off; leave runtime.MemProfileRate as it is")
		}
	case recording.KindBlock:
		if closing.Empty() {
			s.warn("the block profile is empty, because the server has it off; turn it on with runtime.SetBlockProfileRate(10000)")
		}
	case recording.KindMutex:
		fraction := s.server.mutexFraction(ctx)
		s.update(func(m *recording.Manifest) { m.Rates.MutexFraction = fraction })
		if fraction == 0 && closing.Empty() {
			s.warn("the mutex profile is empty, because the server has it off; turn it on with runtime.SetMutexProfileFraction(10)")
		}
	}
}
