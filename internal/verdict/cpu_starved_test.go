package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/recording"
)

func TestCPUStarved(t *testing.T) {
	given := func(procs, cpus int, used time.Duration) Input {
		in := inputOf(t, computing(procs, procs-1, "main.hash:4").Reader())
		in.Manifest, in.Digest.CPUUse = &recording.Manifest{CPUs: cpus},
			&digest.CPUUse{Held: time.Duration(procs) * time.Second, Used: used}
		return in
	}
	wantCost(t, want(t, given(4, 4, time.Second), "cpu-starved in main.hash"), Wall, 750*ms)
	want(t, given(4, 4, 3800*ms), "")
	brief := given(4, 4, 0)
	brief.Digest.CPUUse.Held = 7 * ms
	want(t, brief, "")
	want(t, given(8, 2, 1900*ms), "") // all that the machine has
}
