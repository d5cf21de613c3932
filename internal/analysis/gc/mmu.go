package gc

import (
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// MMUPoint is the minimum mutator utilization for one length of window: the
// lowest share of the processors that the GC left to the program in any such window.
type MMUPoint struct {
	Window      time.Duration `json:"window_ns"`
	Utilization float64       `json:"utilization"`
	WorstStart  trace.Time    `json:"worst_start_ns"`
}

// The things that the MMU can count against the program.
const (
	MMUPauses     = "stw"
	MMUBackground = "background"
	MMUAssist     = "assist"
	MMUSweep      = "sweep"
)

// Each length is a multiple of the one before, which makes the curve rise
// steadily. The longest bounds how much history is kept.
var mmuWindows = []time.Duration{
	10 * time.Microsecond, 50 * time.Microsecond, 100 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 500 * time.Millisecond, time.Second,
}

// mmu is exact, and streams: the GC's share is a step function, so the worst
// window has one of its edges on a step, and each window slides from step to step.
type mmu struct {
	window      trace.Window
	counted     trace.StateSet
	countPauses bool

	procs, working int
	paused         bool

	steps   []shareStep
	sliders []slider
}

type shareStep struct {
	time  trace.Time
	share float64 // of the processors, taken from the program from here on
	taken float64 // the integral of share up to here
}

func (s *shareStep) takenAt(t trace.Time) float64 { return s.taken + s.share*float64(t-s.time) }

type slider struct {
	length      time.Duration
	left, right int // the steps that hold its edges
	worst       float64
	worstStart  trace.Time
}

func newMMU(window trace.Window, counts []string) *mmu {
	states := map[string]trace.State{MMUBackground: trace.Marking, MMUAssist: trace.Assisting, MMUSweep: trace.Sweeping}
	a := &mmu{
		window:      window,
		countPauses: slices.Contains(counts, MMUPauses),
		// The first step lets the sliders start with their left edge outside.
		steps: []shareStep{{time: math.MinInt64 / 2}, {time: window.From}},
	}
	for name, state := range states {
		if slices.Contains(counts, name) {
			a.counted |= 1 << state
		}
	}
	for _, length := range mmuWindows {
		a.sliders = append(a.sliders, slider{length: length, right: 1, worstStart: window.From})
	}
	return a
}

// slide moves each window over the steps that have been added, and drops those that all have passed.
func (a *mmu) slide() {
	oldest := len(a.steps) - 1
	for i := range a.sliders {
		if s := &a.sliders[i]; !s.saturated() {
			s.slide(a.steps, a.window.From)
			oldest = min(oldest, s.left)
		}
	}
	if oldest > len(a.steps)/2 {
		a.steps = slices.Delete(a.steps, 0, oldest)
		for i := range a.sliders {
			a.sliders[i].left -= oldest
			a.sliders[i].right -= oldest
		}
	}
}

func (a *mmu) change(e *trace.Event, symbols *trace.Symbols) {
	switch e.Kind {
	case trace.PauseBegin:
		a.paused = a.countPauses && symbols.Name(e.Name) != "start trace"
	case trace.PauseEnd:
		a.paused = false
	case trace.MaxProcs:
		a.procs = int(e.Value())
	case trace.TraceEnd:
	default:
		a.working--
		if a.counted.Has(e.To) {
			a.working += 2
		}
	}
	share := 0.0
	if a.paused {
		share = 1
	} else if a.procs > 0 {
		share = min(1, float64(a.working)/float64(a.procs))
	}
	last, now := &a.steps[len(a.steps)-1], a.window.Clamp(e.Time)
	switch {
	case now == last.time:
		last.share = share
	case share != last.share || e.Kind == trace.TraceEnd:
		a.steps = append(a.steps, shareStep{now, share, last.takenAt(now)})
	}
}

// saturated reports whether some window was lost whole, so none can be worse.
func (s *slider) saturated() bool { return s.worst >= float64(s.length)-0.5 }

func (s *slider) slide(steps []shareStep, from trace.Time) {
	left, right := s.left, s.right
	for right+1 < len(steps) {
		end := steps[left+1].time + s.length
		if next := steps[right+1].time; end <= next {
			left++
		} else {
			end = next
			right++
		}
		start := end - s.length
		if taken := steps[right].takenAt(end) - steps[left].takenAt(start); taken > s.worst && start >= from {
			s.worst, s.worstStart = taken, start
		}
	}
	s.left, s.right = left, right
}

func (a *mmu) result(window trace.Window) []MMUPoint {
	points := []MMUPoint{}
	for _, s := range a.sliders {
		if s.length <= window.Length() {
			// Rounding drops the noise of the running integral.
			utilization := math.Abs(math.Round(1e6*(1-s.worst/float64(s.length))) / 1e6)
			points = append(points, MMUPoint{s.length, utilization, s.worstStart})
		}
	}
	return points
}
