package capture

import (
	"encoding/json"
	"errors"
	"math"
	"runtime/debug"
	"time"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/capture/rawprofile"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/recording"
)

// holdersOrder says when the recorder is to take its snapshot.
func (p Profiling) holdersOrder() inject.Holders {
	switch {
	case p.HoldersAt > 0, p.has(recording.KindHolders) && p.HoldersOfAnySize:
		return inject.Holders{To: math.MaxInt64, At: p.HoldersAt}
	case p.has(recording.KindHolders):
		return inject.Holders{From: holders.UsualFrom, To: holders.UsualTo}
	}
	return inject.Holders{}
}

// Heap implements rawprofile.Sink. The image is walked later, so as not to compete with the program.
func (s *stream) Heap(read func() *rawprofile.Heap) {
	_ = s.progress.While("taking a snapshot of the heap", func() error { // it cannot fail
		s.heap = read()
		return nil
	})
}

// finishHolders takes the pause out of the manifest, and stores the holders. The stream has been drained, or is nil.
func (p *program) finishHolders(m *recording.Manifest) error {
	if p.stream == nil || p.stream.heap == nil {
		return nil
	}
	m.End, m.CPUTime = m.End.Add(-p.stream.heap.Pause), max(0, m.CPUTime-p.stream.heap.CPUTime)
	return p.stream.findHolders(p.executable, m.Start)
}

// findHolders is writeHolders with a word of progress, since a large heap takes seconds.
func (s *stream) findHolders(executable string, start time.Time) error {
	return s.progress.While("finding what holds the memory", func() error { return s.writeHolders(executable, start) })
}

// writeHolders stores what the snapshot of an executable's process shows. If that
// is how the recording ends, it also corrects the last heap profile's memory in use.
func (s *stream) writeHolders(executable string, start time.Time) error {
	// An image is large and has few pointers, so collecting often costs little and saves much.
	defer debug.SetGCPercent(debug.SetGCPercent(20))
	h := s.heap
	s.heap = nil
	info, infoErr := debuginfo.Open(executable, h.Layout)
	snapshot := holders.Snapshot{Taking: h.Taking, Roots: h.Walk(info)}
	snapshot.At, snapshot.RootsOnly = max(0, h.Time.Sub(start)), infoErr != nil
	if errors.Is(infoErr, debuginfo.ErrNoDWARF) {
		infoErr = nil
	}

	// After a signal that it handles, a program may shut down or go on for ever.
	last := s.whole[recording.KindHeap]
	snapshot.AtEnd = h.Cause != holders.AtSize && (last == nil || last.Time().Sub(h.Time) < ExitGrace)
	var err error
	if last != nil && len(h.Samples) > 0 && snapshot.TellsInUse() {
		last, err = last.WithInUse(h.InUse())
		if err != nil {
			return err
		}
		s.whole[recording.KindHeap] = last
	}
	data, _ := json.Marshal(snapshot) // texts and whole numbers always can be
	entry := recording.FileEntry{
		Name: recording.HoldersFile, Kind: recording.KindHolders, Aggregation: recording.Snapshot, End: h.Time,
	}
	return errors.Join(infoErr, s.files.Put(entry, append(data, '\n')))
}
