package record

import (
	"cmp"
	"errors"
	"runtime"
	"runtime/trace"
	"time"

	"github.com/goscope/goscope/record/internal/reading"
)

// Start makes one recording, which lasts until Stop. It is written on the way,
// so most of it outlives a crash.
func Start(opts Options) *Recorder {
	r := newRecorder(opts.withDefaults(All), single)
	r.run(func(started func()) { r.recordWindow(r.profiles.checkpoint(true), 0, started) })
	return r
}

// StartContinuous makes one recording after another, each Options.Period long,
// and removes the oldest such to stay under Options.MaxBytes.
func StartContinuous(opts Options) *Recorder {
	r := newRecorder(opts.withDefaults(All&^Trace), continuous)
	r.profiles.sharesCPU = r.opts.CPUShare < 1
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
	turn   *cpuTurn     // nil unless the CPU profiler is shared
	latest reading.Reading

	// The last periodic profiles were taken at this age, when the process had allocated so much.
	profiledAge   time.Duration
	profiledBytes uint64
}

const (
	heapObjects = "/memory/classes/heap/objects:bytes"
	heapAllocs  = "/gc/heap/allocs:bytes"

	// profileGarbage is about what runtime/pprof allocates for a set of profiles, mostly for compressors.
	profileGarbage = 6 << 20
)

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
	if r.profiles.sharesCPU {
		w.turn = r.profiles.planTurn(length, r.opts.CPUShare)
	}
	defer w.stopTrace() // after a panic
	w.collectOwnGarbage()
	w.turn.advance()
	w.startTrace()
	w.addReading(w.latest.Retake()) // after the tracer has allocated its buffers
	w.profiledBytes = w.latest.Integer(heapAllocs)
	started()
	goOn := w.sample(over)
	w.addReading(w.latest.Retake())
	w.stopTrace()
	last := r.profiles.checkpoint(goOn)
	last.cpu = cmp.Or(last.cpu, w.turn.result())
	_ = w.close(r.profiles.withLeaks(last)) // close has reported its error
	if !goOn {
		return nil
	}
	return last
}

// collectOwnGarbage keeps the opening profiles out of a small heap's figures, where a GC cycle is also cheap.
func (w *window) collectOwnGarbage() {
	if len(w.opening.snapshots) > 0 && w.latest.Retake().Integer(heapObjects) < 10*profileGarbage {
		runtime.GC()
	}
}

// profilesAreDue by default waits until the program's own garbage dwarfs theirs, or for a minute.
func (w *window) profilesAreDue(age time.Duration) bool {
	waited := age - w.profiledAge
	if w.opts.Period > 0 {
		return waited >= w.opts.Period
	}
	isDwarfed := w.latest.Integer(heapAllocs)-w.profiledBytes >= 50*profileGarbage
	return waited >= time.Minute || isDwarfed && waited >= max(age/8, time.Second)
}

// sample reports whether it was the time that ended the window, and not Stop.
func (w *window) sample(over <-chan time.Time) bool {
	timer := time.NewTimer(time.Hour) // one for all rounds, which must not allocate
	defer timer.Stop()
	for {
		age := time.Since(w.opening.at)
		interval := max(100*time.Millisecond, min(age/100, 10*time.Second))
		if over != nil {
			interval = time.Second
		} else if w.profilesAreDue(age) {
			w.profiledAge, w.profiledBytes = age, w.latest.Integer(heapAllocs)
			w.addPeriodic(w.profiles.checkpoint(true))
		}
		var traceBroken <-chan struct{}
		if w.trace != nil {
			traceBroken = w.trace.broken
		}
		timer.Reset(min(interval, cmp.Or(w.opts.Period, interval)))
		select {
		case <-w.stop:
			return false
		case <-over:
			return true
		case <-w.turn.due():
			w.turn.advance()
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
