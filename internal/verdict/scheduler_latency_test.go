package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestSchedulerLatency(t *testing.T) {
	// A heartbeat is woken every 100 ms, by a timer or by the batch job, and has to wait for the job.
	beating := func(delay, run time.Duration, reason string, waker g) *sim {
		s := tracetest.NewSim(1).Go(1, 2, "main.beat", "main.main:1").Preempt(1, "main.crunch:5 < main.main:2").
			Run(2, 0)
		for i := range time.Duration(10) {
			s.Block(2, reason, "main.beat:9").Run(1, 0).At((100*i+10)*ms).Wake(waker, 2, "")
			s.At((100*i+10)*ms+delay).Preempt(1, "main.crunch:5 < main.main:2").Run(2, 0).
				At((100*i+10)*ms + delay + run)
		}
		return s
	}
	f := wantOf(t, beating(60*ms, 10*us, "sleep", 0), "scheduler-latency in main.crunch")
	wantCost(t, f, Latency, 60*ms)
	wantWords(t, f, "main.beat")
	wantOf(t, beating(2*ms, 10*us, "sleep", 0), "")
	wantOf(t, beating(60*ms, 25*ms, "sleep", 0), "")        // batch work itself
	wantOf(t, beating(60*ms, 10*us, "chan receive", 1), "") // the job's own collector
}

func TestRequestsBehindBackgroundWorkAreSevere(t *testing.T) {
	const crunch = "compress/flate.(*Writer).Write < main.crunch:5"
	s := newService()
	s.Wake(0, 1, "").Run(1, 0).Go(1, 4, "main.crunch", "main.main:1").Go(1, 5, "main.crunch", "main.main:1")
	s.Block(1, "chan receive", "main.main:9").Run(4, 0).Run(5, 1)
	for i := range time.Duration(40) {
		now := (i + 1) * 100 * ms
		s.At(now).Wake(0, 2, "").At(now+80*ms).Preempt(4, crunch).Run(2, 0)
		s.Syscall(2, "syscall.write < main.ping:3"+dispatch).Return(2)
		s.answer(2)
		s.Run(4, 0)
	}
	f := Of(inputOf(t, s.Reader())).Findings[0]
	if f.ID != SchedulerLatency || f.Severity != High {
		t.Errorf("got %+v", f)
	}
	wantAdvice(t, f, "lower level")
}

func TestALibrarysHogIsNotCrowdedOutBySmallOwnWork(t *testing.T) {
	s := tracetest.NewSim(1).Go(1, 2, "main.beat", "main.main:1").Preempt(1, "main.main:2").Run(2, 0)
	for i := range time.Duration(10) {
		s.Block(2, "sleep", "main.beat:9").Run(1, 0).At((100*i+10)*ms).Wake(0, 2, "")
		s.At((100*i+70)*ms).Preempt(1, "main.main:2").Run(2, 0)
	}
	in := inputOf(t, s.Reader())
	in.Trace.Signals.AheadOfWakeups = []tally.Weighted{
		{Stack: frames("example.com/lib.deflate:1 < example.com/lib.write:2"), Weight: 99},
		{Stack: frames("main.decode:1 < main.main:2"), Weight: 1},
	}
	wantWords(t, want(t, in, "scheduler-latency in example.com/lib.deflate"), "had 99")
}
