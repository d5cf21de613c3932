package verdict

import (
	"testing"
	"time"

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
