package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
)

func TestGoroutineLeak(t *testing.T) {
	// Goroutines begin at an interval, block, and are let go after a time, if that is not 0.
	starting := func(interval, life time.Duration) *sim {
		s := tracetest.NewSim(2)
		for i := range g(100) {
			s.At(time.Duration(i+1)*interval).Go(1, 10+i, "main.ask", "main.query:4 < main.main:1").Run(10+i, 1)
			s.Block(10+i, "chan send", "runtime.chansend1 < main.ask:8")
			if old := 10 + int(i) - int(life/interval); life > 0 && old >= 10 {
				s.Wake(1, g(old), "runtime.chanrecv1 < main.main:2").Run(g(old), 1).Exit(g(old))
			}
			timerWait(s, 1, time.Duration(i+1)*interval, time.Duration(i+2)*interval, "chan receive", "main.main:3")
		}
		return timerWait(s, 1, 101*interval, 1020*ms, "sleep", "time.Sleep < main.main:5")
	}
	f := wantOf(t, starting(10*ms, 0), "goroutine-leak in main.ask")
	wantCost(t, f, NoCost, 0)
	wantWords(t, f, "started by main.query")
	wantOf(t, starting(100*us, 0), "") // a pool
	if findings := Of(inputOf(t, starting(10*ms, 300*ms).Reader())).
		Findings; len(Matching(findings, []ID{GoroutineLeak})) > 0 {
		t.Errorf("those in flight are no leak: %s", verdict(findings))
	}
}

func TestTheLeakProfileAtAnExit(t *testing.T) {
	exited := func(reason string, hadWork bool) Input {
		s := tracetest.NewSim(2).Go(1, 2, "main.work", "main.main:1").Run(2, 1).Block(2, reason, "main.work:4")
		if hadWork {
			s.At(ms).Wake(1, 2, "main.main:2").Run(2, 1).Block(2, reason, "main.work:4")
		}
		in := inputOf(t, s.At(2*ms).Reader())
		var at stack.Place
		for _, left := range in.Trace.Signals.Survivors {
			if left.State.Blocked() {
				at = left.Stack.Place()
			}
		}
		group := digest.StackGroup{Place: at, Count: 200, State: reason, Stack: []stack.Place{at}}
		in.Digest.Leaks = &digest.Stacks{Goroutines: 200, Groups: []digest.StackGroup{group}}
		in.Manifest.Exit.Reason = recording.ExitNormal
		return in
	}
	want(t, exited("chan send", true), "goroutine-leak in main.work")
	want(t, exited("chan receive", false), "goroutine-leak in main.work")
	want(t, exited("chan receive", true), "") // idle workers
}
