package gate

import (
	"fmt"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/result"
)

// Overhead is the gate that trips on a comparison that is slower, with its whole interval above the limit.
func Overhead(limit float64, r *result.Report) Result {
	var above []*result.Result
	tooFew := 0
	for _, one := range r.Results {
		switch {
		case one.Verdict == result.TooFewRuns:
			tooFew++
		case one.Verdict == result.Slower && one.Wall.Low > limit:
			above = append(above, one)
		}
	}
	var broken, missing string
	if len(above) > 0 {
		wall := above[0].Wall
		broken = fmt.Sprintf("%s above the limit of %.4g%%; the first is %s: %+.1f%% [%+.1f%%, %+.1f%%]",
			units.Plural(len(above), "comparison"), 100*limit, plaintext.Clean(above[0].Raw.Job.String()),
			100*wall.Delta, 100*wall.Low, 100*wall.High)
	}
	const cannot = "-fail-above cannot be judged: "
	switch {
	case r.Incomplete > 0:
		missing = cannot + units.Plural(r.Incomplete, "comparison") + " failed or did not finish\nContinue with -resume"
	case tooFew > 0:
		missing = cannot + units.Plural(tooFew, "comparison") + " had too few runs\nRaise -budget or -runs"
	case len(r.Results) == 0:
		missing = cannot + "there is no comparison"
	}
	return decide(broken, missing)
}
