// Package live reports on the last seconds of a running program, again and again.
package live

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// Source is a running program.
type Source interface {
	// Follow hands the program's trace to read for as long as it lasts. It may be called again after that.
	Follow(ctx context.Context, read func(recording.Manifest, io.Reader) error) error
}

// Watch follows one program, through its restarts.
type Watch struct {
	source Source
	window time.Duration
	recent recent

	mu      sync.Mutex
	arrived bool  // a generation has
	trouble error // why no more will, if that is known
}

// NewWatch takes the time that each report is to cover.
func NewWatch(source Source, window time.Duration) *Watch {
	return &Watch{source: source, window: window}
}

const (
	// Interval is the least time between two reports.
	Interval = time.Second
	// overdue is when figures are no longer live.
	overdue = 5 * time.Second
)

// Run shows a report in each interval until the context ends, or show fails. A program
// that has never given any of a trace is an error, and one that has is waited for.
func (w *Watch) Run(ctx context.Context, show func(*model.Live) error) error {
	defer w.recent.close()
	var following sync.WaitGroup
	defer following.Wait()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	following.Go(func() { stop(w.follow(running)) })

	for pause := Interval; sleep(running, pause); {
		start := time.Now()
		now := w.report(running)
		// The program may be on this machine, so the analysis takes a quarter of the time at most.
		took := time.Since(start)
		pause = max(Interval-took, 3*took)
		if now != nil && running.Err() == nil {
			if err := show(now); err != nil {
				return err
			}
		}
	}
	switch {
	case ctx.Err() == nil:
		return context.Cause(running)
	case !w.note(ctx.Err()):
		return errors.New("the program sent no trace in that time\nIt may be stopped, or have no CPU time")
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) (isWhole bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (w *Watch) follow(ctx context.Context) error {
	for {
		err := w.source.Follow(ctx, func(m recording.Manifest, trace io.Reader) error {
			return w.recent.fill(m, trace, func() { w.note(nil) })
		})
		if hasArrived := w.note(err); !hasArrived || !sleep(ctx, Interval) {
			return err
		}
	}
}

// note takes why a trace has ended, or nil for one more generation. It reports whether there has ever been one.
func (w *Watch) note(trouble error) (hasArrived bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trouble = trouble
	w.arrived = w.arrived || trouble == nil
	return w.arrived
}

var errSilent = errors.New("the program has stopped sending its trace")

// report returns nil before the first generation.
func (w *Watch) report(ctx context.Context) *model.Live {
	e := w.recent.excerpt(w.window)
	if e == nil {
		return nil
	}
	defer e.close()
	now := &model.Live{Schema: model.Schema, Time: time.Now().UTC(), Service: e.manifest.Service}
	w.mu.Lock()
	err := w.trouble
	w.mu.Unlock()
	if err == nil && time.Since(e.to) > overdue {
		err = errSilent
	}
	if err == nil {
		now.LiveFigures, err = figuresOf(ctx, e)
	}
	if err != nil {
		now.Waiting = plaintext.Cause(err)
	}
	return now
}

func figuresOf(ctx context.Context, e *excerpt) (*model.LiveFigures, error) {
	in, err := recording.Open(recording.Stdin, e)
	if err != nil {
		return nil, err
	}
	// The findings' commands are for one that has been saved.
	s := session.New("RECORDING", in, progress.On(io.Discard))
	defer s.Close()
	r, q := s.Recordings[0], session.DefaultReport()
	r.Manifest, r.Warnings, q.NotesWithin = &e.manifest, e.manifest.Warnings, compiler.Off
	report, err := r.Report(ctx, q)
	if err != nil {
		return nil, err
	}
	return model.FiguresOf(report), nil
}

// Save writes what is kept as a new recording, and returns its folder.
func (w *Watch) Save() (dir string, err error) {
	e := w.recent.excerpt(Kept)
	if e == nil {
		return "", errors.New("there is nothing to save yet")
	}
	defer e.close()
	folder, err := recording.NewFolder("", e.manifest.Service)
	if err != nil {
		return "", errors.New(plaintext.Cause(err))
	}
	defer folder.RemoveIfEmpty()
	entry := recording.FileEntry{
		Name: recording.TraceFile, Kind: recording.KindTrace, Aggregation: recording.Delta, Start: e.from, End: e.to,
	}
	err = recording.Replace(filepath.Join(folder.Path, entry.Name), func(file io.Writer) (err error) {
		entry.Bytes, err = io.Copy(file, e)
		return err
	})
	if err != nil {
		return "", err
	}
	m := &e.manifest
	m.Start, m.End, m.Trigger, m.Files = e.from, e.to, "saved from goscope top", []recording.FileEntry{entry}
	return folder.Path, recording.WriteManifest(folder.Path, m)
}
