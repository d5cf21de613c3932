package gate

import (
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/bench"
	"github.com/goscope/goscope/internal/lab/result"
)

// Bench is the gate that trips on a benchmark whose whole interval of wall time is above the limit.
func Bench(limit float64, r *bench.Report) Result {
	var above, tooFew []string
	for _, one := range r.Results {
		name := plaintext.Clean(one.Name)
		switch {
		case one.Verdict == result.TooFewRuns || slices.Contains(one.Notes, result.Unfinished):
			tooFew = append(tooFew, name)
		case one.Wall.Low > limit:
			above = append(above, fmt.Sprintf("%s %+.1f%% [%+.1f%%, %+.1f%%]",
				name, 100*one.Wall.Delta, 100*one.Wall.Low, 100*one.Wall.High))
		}
	}
	const cannot, named = "-fail-above cannot be judged: ", 3
	var broken, missing string
	if len(above) > 0 {
		broken = fmt.Sprintf("above the limit of %.4g%%: %s", 100*limit, units.FirstFew(above, named))
	}
	switch failures := r.Failures(); {
	case len(failures) > 0:
		missing = cannot + failures[0].String()
	case len(tooFew) > 0:
		missing = cannot + "too few runs of " + units.FirstFew(tooFew, named) + "\nRaise -budget"
	case len(r.Results) == 0:
		missing = cannot + "no benchmark is on both sides"
	}
	return decide(broken, missing)
}
