package record

import (
	"cmp"
	"errors"
	"runtime/trace"
	"time"

	"github.com/goscope/goscope/record/internal/reading"
)

// Start makes one recording, which lasts until Stop. Profiles are also written
// on the way, so most of it outlives a crash.
func Start(opts Options) *Recorder {
	r := newRecorder(opts.withDefaults(All), single)
	r.run(func(started func()) { r.recordWindow(r.profiles.checkpoint(true), 0, started) })
	return r
}

// StartContinuous makes one recording after another, each Options.Period long,
// and removes the oldest such to stay under Options.MaxBytes.
func StartContinuous(opts Options) *Recorder {
	r := newRecorder(opts.withDefaults(All&^Trace), continuous)
	r.run(func(started func()) {
		for c := r.profiles.checkpoint(true); c != nil; {
			c = r.recordWindow(c, cmp.Or(r.opts.Period, time.Minute), started)
		}
	})
	return r
}

// window is a recording that is written as it happens.
type window struct {
	*folder
	trace  *growingFile // nil unless the tracer is ours
	latest reading.Reading
}

// recordWindow records for a length of time, or for 0 until Stop. It returns the
// checkpoint that opens the next recording, or nil if there is to be none.
func (r *Recorder) recordWindow(opening *checkpoint, length time.Duration, started func()) *checkpoint {
	var over <-chan time.Time
	if length > 0 {
		over = time.After(length)
	}
	f, err := r.openFolder(opening, "")
	if err != nil {
		started()
		if length == 0 {
			return nil
		}
		select {
		case <-r.stop:
			return nil
		case <-over:
			return r.profiles.checkpoint(true)
		}
	}
	defer f.unlock()
	w := &window{folder: f}
	defer w.stopTrace() // after a panic
	w.addReading(w.latest.Retake())
	w.startTrace()
	started()
	goOn := w.sample(over)
	w.addReading(w.latest.Retake())
	w.stopTrace()
	last := r.profiles.checkpoint(goOn)
	if _ = w.close(r.profiles.withLeaks(last)); !goOn { // close has reported its error
		return nil
	}
	return last
}

// sample reports whether it was the time that ended the window, and not Stop.
func (w *window) sample(over <-chan time.Time) bool {
	var lastProfiles time.Duration
	timer := time.NewTimer(time.Hour) // one for all rounds, which must not allocate
	defer timer.Stop()
	for {
		age := time.Since(w.opening.at)
		interval, period := max(100*time.Millisecond, min(age/100, 10*time.Second)), cmp.Or(w.opts.Period, min(max(age/8, time.Second), time.Minute))
		if over != nil {
			interval = time.Second
		} else if age-lastProfiles >= period {
			lastProfiles = age
			w.addPeriodic(w.profiles.checkpoint(true))
		}
		var traceBroken <-chan struct{}
		if w.trace != nil {
			traceBroken = w.trace.broken
		}
		timer.Reset(min(interval, period))
		select {
		case <-w.stop:
			return false
		case <-over:
			return true
		case <-traceBroken:
			w.stopTrace()
		case <-timer.C:
			w.addReading(w.latest.Retake())
		}
	}
}

func (w *window) startTrace() {
	if w.opts.Profilers&Trace == 0 {
		return
	}
	file := w.createTrace(time.Now())
	if err := trace.Start(file); err != nil {
		w.finishTrace(file, err)
		return
	}
	w.trace = file
}

func (w *window) stopTrace() {
	if file := w.trace; file != nil {
		w.trace = nil
		var err error
		if !trace.IsEnabled() {
			err = errors.New("the program stopped it")
		}
		trace.Stop()
		w.finishTrace(file, err)
	}
}
