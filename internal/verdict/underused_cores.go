package verdict

import (
	"fmt"
	"math"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
)

// UnderusedCores is one goroutine that works alone while cores are idle.
const UnderusedCores ID = "underused-cores"

// underusedCores proposes to spread the user's own work, as far as one goroutine does it alone.
func underusedCores(f *facts) []candidate {
	alone := f.weightsAsParts(f.AloneIn)
	// A benchmark runs alone on purpose.
	isOwnWork := func(p *part) bool {
		return p.runs() && f.hasOwn(p.Stack) && !f.isUnusualWork(p) && !p.Stack.InKernel() &&
			!p.Stack.Calls("testing.(*B).")
	}
	own := alone.where(isOwnWork)
	if len(own) == 0 {
		return nil
	}
	onPath := f.elapsed.parts.where(isOwnWork)
	spreadable := min(scaled(f.Alone, ratio(own.total(), alone.total())), onPath.total())
	at := f.locate(own.weighted())
	c := f.elapsed.propose(f, onPath, at)
	c.Cost, c.movesWork = scaled(spreadable, 1-1/max(1, f.cores)), true
	known, advice := remedy(own)
	c.Summary = fmt.Sprintf("For %s (%s of the time) one goroutine worked alone on %.0f cores, most of all in %s.%s",
		units.Duration(spreadable), units.Percent(f.share(spreadable)), math.Round(f.cores), name(at.Culprit), known)
	c.Advice = strings.TrimSpace(advice + " Split the loop that leads there into even parts, " +
		"one goroutine to a core, and see that all have work at once. " +
		"If its steps depend on each other, make that function cheaper instead.")
	inTests := own.where(func(p *part) bool { return p.Stack.Calls("testing.tRunner") })
	if ratio(inTests.total(), own.total()) > most {
		c.Advice = "Tests run one after another unless they call t.Parallel. " +
			"Add that to the slow ones that share no state."
	}
	c.Evidence = evidence{
		"alone_ns": float64(spreadable), "cores": f.cores, "mean_busy": f.Busy.Mean(f.window),
		"culprit_share": shareUnder(own.weighted(), at),
	}
	c.Command = f.command("report", "-show", "path,processors")
	return []candidate{c.during(f.AloneSpan)}
}
