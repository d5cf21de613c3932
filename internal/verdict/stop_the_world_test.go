package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestStopTheWorld(t *testing.T) {
	pausing := func(length time.Duration, reason, stack string) *sim {
		s := tracetest.NewSim(1)
		for i := range time.Duration(10) {
			s.At(i*100*ms).Pause(1, reason, stack, length)
		}
		return s.At(time.Second)
	}
	const dump = "runtime.Stack < main.inspect:3 < main.main:1"
	wantCost(t, wantOf(t, pausing(30*ms, "all goroutines stack trace", dump), "stop-the-world in main.inspect"), Wall,
		300*ms)
	wantOf(t, pausing(30*ms, "read mem stats", "runtime.ReadMemStats < testing.(*B).Loop < main.BenchmarkSum:1"), "")
	wantOf(t, pausing(ms, "all goroutines stack trace", dump), "")
	wantOf(t, pausing(30*ms, "goroutine profile", "runtime.goscopeWriteProfiles"), "")
}
