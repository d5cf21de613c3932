package record

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/trace"
	"slices"
	"sync"
	"time"

	"github.com/goscope/goscope/record/internal/reading"
)

// FlightOptions configure a flight recorder. The zero value is ready to use.
type FlightOptions struct {
	// Options.Period has no meaning here.
	Options
	// Window is how far back a recording goes at least: 10 seconds by default.
	// Profiles and metrics go up to twice as far.
	Window time.Duration
	// TraceBytes is about the most memory for the trace, 32 MB by default, and
	// at most half of MaxBytes. It wins over Window.
	TraceBytes int64
	// MinInterval is the least time between two recordings: a minute by default.
	MinInterval time.Duration

	// Signals trigger a recording, and no longer have their default effect.
	Signals    []os.Signal
	Thresholds Thresholds
}

// Why a flight recorder does not save.
var (
	ErrTooSoon = errors.New("record: the last recording was less than MinInterval ago")
	ErrStopped = errors.New("record: the flight recorder has stopped")
)

// Flight keeps the recent past in memory, and saves it when triggered.
type Flight struct {
	*Recorder
	window, minInterval time.Duration
	requests            chan request // holds the one that is waiting

	gate     sync.Mutex
	lastSave time.Time
	closed   bool

	// These belong to the recorder's goroutine.
	tracer      *trace.FlightRecorder
	checkpoints []*checkpoint
	readings    []*reading.Reading
	spare       []*reading.Reading // forgotten, and kept for their memory
}

type request struct {
	reason string
	done   chan<- saved // has room for the answer
}

type saved struct {
	dir string
	err error
}

// StartFlight starts a flight recorder. Stop saves nothing but what was already triggered.
func StartFlight(opts FlightOptions) *Flight {
	f := &Flight{
		Recorder: newRecorder(opts.withDefaults(All), flight), requests: make(chan request, 1),
		window:      max(cmp.Or(opts.Window, 10*time.Second), time.Second),
		minInterval: cmp.Or(opts.MinInterval, time.Minute),
	}
	f.run(func(started func()) {
		defer f.closeGate()
		signals := make(chan os.Signal, 1)
		if len(opts.Signals) > 0 {
			signal.Notify(signals, opts.Signals...)
			defer signal.Stop(signals)
		}
		f.checkpoints, f.readings = []*checkpoint{f.profiles.checkpoint(true)}, []*reading.Reading{reading.Take()}
		f.tracer = trace.NewFlightRecorder(trace.FlightRecorderConfig{
			MinAge: f.window, MaxBytes: traceBytes(opts.TraceBytes, f.opts.MaxBytes),
		})
		defer f.tracer.Stop()
		f.startTracer()
		started()
		f.serve(signals, newWatch(opts.Thresholds))
	})
	return f
}

// traceBytes lets a trace fit on the disk. One that is cut there loses its end, which is nearest to the trigger.
func traceBytes(wanted, diskCap int64) uint64 {
	return uint64(min(cmp.Or(max(wanted, 0), 32e6), diskCap/2))
}

// Trigger asks for a recording without waiting for it, and reports whether there
// will be one. The reason goes into the recording. It is cheap to call often.
func (f *Flight) Trigger(reason string) bool { return f.ask(reason, make(chan saved, 1)) == nil }

// Save is Trigger that waits, and returns the recording's folder. A file that
// could not be written is no error here: see [Recorder.Err].
func (f *Flight) Save(ctx context.Context, reason string) (dir string, err error) {
	done := make(chan saved, 1)
	if err := f.ask(reason, done); err != nil {
		return "", err
	}
	select {
	case s := <-done:
		return s.dir, s.err
	case <-f.stopped:
		if len(done) == 0 {
			return "", ErrStopped
		}
		s := <-done
		return s.dir, s.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (f *Flight) ask(reason string, done chan<- saved) error {
	const longestReason = 1000
	f.gate.Lock()
	defer f.gate.Unlock()
	switch {
	case f.closed:
		return ErrStopped
	case len(f.requests) > 0 || !f.lastSave.IsZero() && time.Since(f.lastSave) < f.minInterval:
		return ErrTooSoon
	}
	f.lastSave = time.Now()
	reason = cmp.Or(reason, "no reason given") // a trigger is what marks an incident
	f.requests <- request{reason[:min(len(reason), longestReason)], done}
	return nil
}

func (f *Flight) closeGate() {
	f.gate.Lock()
	defer f.gate.Unlock()
	f.closed = true
}

func (f *Flight) serve(signals <-chan os.Signal, w *watch) {
	ticker := time.NewTicker(min(time.Second, f.window/10))
	defer ticker.Stop()
	for {
		select {
		case <-f.stop:
			f.closeGate()
			if len(f.requests) > 0 {
				f.save(<-f.requests)
			}
			return
		case r := <-f.requests:
			f.save(r)
		case sig := <-signals:
			f.Trigger("the signal " + sig.String())
		case <-ticker.C:
			before, now := f.readings[len(f.readings)-1], f.read()
			w.check(before, now, f.Trigger)
			if time.Since(f.checkpoints[len(f.checkpoints)-1].at) >= f.window {
				f.addCheckpoint()
				f.startTracer()
			}
		}
	}
}

// read adds a reading.
func (f *Flight) read() *reading.Reading {
	if len(f.spare) == 0 {
		f.spare = append(f.spare, new(reading.Reading))
	}
	r := f.spare[0].Retake()
	f.spare = slices.Delete(f.spare, 0, 1)
	f.readings = append(f.readings, r)
	return r
}

// startTracer is tried again at each checkpoint, since another flight recorder may stop.
func (f *Flight) startTracer() {
	if f.opts.Profilers&Trace != 0 && !f.tracer.Enabled() {
		f.fail("the trace", f.tracer.Start())
	}
}

// addCheckpoint forgets all before the latest checkpoint that is a window old.
func (f *Flight) addCheckpoint() *checkpoint {
	f.read()
	c := f.profiles.checkpoint(true)
	f.checkpoints = append(f.checkpoints, c)
	for c.at.Sub(f.checkpoints[1].at) >= f.window {
		f.checkpoints = slices.Delete(f.checkpoints, 0, 1)
	}
	for len(f.readings) > 1 && !f.readings[1].Time.After(f.checkpoints[0].at) {
		f.spare = append(f.spare, f.readings[0])
		f.readings = slices.Delete(f.readings, 0, 1)
	}
	return c
}

func (f *Flight) save(r request) {
	last := f.addCheckpoint()
	folder, err := f.openFolder(f.checkpoints[0], r.reason)
	if err != nil {
		r.done <- saved{"", err}
		return
	}
	defer folder.unlock()
	if f.tracer.Enabled() {
		file := folder.createTrace(time.Time{})
		_, err := f.tracer.WriteTo(file)
		folder.finishTrace(file, err)
	}
	for _, reading := range f.readings {
		folder.addReading(reading)
	}
	for _, c := range f.checkpoints[1 : len(f.checkpoints)-1] {
		folder.addPeriodic(c)
	}
	r.done <- saved{folder.path, folder.close(f.profiles.withLeaks(last))}
}
