package diagnose

import (
	"fmt"
	"math"
	"time"

	"github.com/goscope/goscope/internal/units"
)

func underusedCores(f *facts) *Finding {
	if f.cores < 1.5 || f.Alone < 200*time.Millisecond || f.share(f.Alone) < 0.55 {
		return nil
	}
	if sampledShare(f.AloneIn, "testing.(*B).") > 0.5 { // a benchmark runs alone on purpose
		return nil
	}
	culprit, share := culpritOf(f.AloneIn)
	found := &Finding{
		Summary: fmt.Sprintf("For %s (%s of the time) one goroutine worked alone on %.0f cores, %s of it in %s.",
			units.Duration(f.Alone), units.Percent(f.share(f.Alone)), math.Round(f.cores), units.Percent(share), name(culprit)),
		Advice:  "Split the loop that leads there into even parts, one goroutine to a core, and see that all have work at once. If its steps depend on each other, make that function cheaper instead.",
		Culprit: culprit, CostKind: Wall, Cost: scaled(f.Alone, 1-1/f.cores),
		Evidence: evidence{"alone_ns": float64(f.Alone), "cores": f.cores, "mean_busy": f.Busy.Mean(f.window), "culprit_share": share},
		Command:  f.command("report", "-show", "path,processors"),
	}
	if sampledShare(f.AloneIn, "testing.tRunner") > 0.5 {
		found.Advice = "Tests run one after another unless they call t.Parallel. Add that to the slow ones that share no state."
	}
	return found.during(f.AloneSpan)
}
