package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestUnderusedCores(t *testing.T) {
	const work = "crypto/sha256.Sum256 < main.hash:4 < main.main:2"
	wantCost(t, wantOf(t, computing(4, 0, work), "underused-cores in main.hash"), Wall, 750*ms)
	wantOf(t, computing(4, 3, work), "")
	wantOf(t, computing(1, 0, work), "")
	wantOf(t, computing(4, 0, "main.BenchmarkHash < testing.(*B).runN"), "")

	oneCPU := inputOf(t, computing(4, 0, work).Reader())
	oneCPU.Manifest = &recording.Manifest{CPUs: 1}
	want(t, oneCPU, "")

	paced := tracetest.NewSim(4)
	for i := range time.Duration(100) {
		timerWait(paced, 1, (10*i+7)*ms, (10*i+10)*ms, "sleep", "time.Sleep < main.main:3")
	}
	wantOf(t, paced, "")
}
