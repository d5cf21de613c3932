package result

import (
	"math"
	"slices"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/stats"
	"github.com/goscope/goscope/internal/lab/store"
)

const (
	// revisionsAlpha is the chance that any interval of wall time in a comparison of revisions misses.
	// It is stricter than Alpha, since a gate on every pull request meets that chance often.
	revisionsAlpha = 0.01
	// leastChange is what the place of code and data in memory can do alone, in the same way in every run.
	leastChange = 0.01
)

// Revised is what a change of the code did to a benchmark.
type Revised struct {
	Name    string          `json:"name"`
	Package string          `json:"package"`
	Method  overhead.Method `json:"method"`
	Outcome
	Bytes        Amount   `json:"bytes"`
	Allocs       Amount   `json:"allocs"`
	GCControlled *Outcome `json:"gc_controlled,omitempty"`
	Notes        []Note   `json:"notes"`

	Raw *store.Measurement `json:"-"`
}

// Amount is a count per operation on both sides. With too few runs, or from 0, it has no Change.
type Amount struct {
	Baseline float64 `json:"baseline"`
	Treated  float64 `json:"treated"`
	*Change
}

// OfRevisions computes the results of the measurements that have not failed.
// Their intervals allow for how many there are, by Bonferroni's method.
func OfRevisions(set *store.Set) (all []Revised) {
	measured := slices.DeleteFunc(slices.Clone(set.Measurements), func(m *store.Measurement) bool {
		return m.Failure != "" || m.Plain.Runs() == 0
	})
	alpha := revisionsAlpha / float64(len(measured))
	for _, m := range measured {
		r := resultOf(set.Name, m, alpha)
		r.judgeByInterval()
		if r.GCControlled != nil {
			r.GCControlled.judgeByInterval()
		}
		all = append(all, Revised{
			Name: r.Workload, Package: r.Package, Method: r.Method, Outcome: r.Outcome, GCControlled: r.GCControlled,
			Bytes: amountOf(&m.Plain, alpha, bytesPerOp), Allocs: amountOf(&m.Plain, alpha, allocsPerOp),
			Notes: slices.DeleteFunc(notesOf(r), func(n Note) bool {
				return !slices.Contains([]Note{GCPacing, GCPacingUnmeasured, MostlyWaiting, Unfinished}, n)
			}),
			Raw: m,
		})
	}
	return all
}

func (o *Outcome) judgeByInterval() {
	o.P, o.BenchstatP = nil, nil
	switch {
	case o.Wall == nil || o.Wall.Change == nil:
	case o.clears(+1):
		o.Verdict = Slower
	case o.clears(-1):
		o.Verdict = Faster
	default:
		o.Verdict = NoDifference
	}
}

// clears reports whether wall time has surely moved in a direction. A busy machine
// adds to wall time alone, so a change that CPU time does not share must be clearer.
func (o *Outcome) clears(direction float64) bool {
	gap := func(t *Time) float64 { return min(direction*t.Low, direction*t.High) }
	change := direction * o.Wall.Delta
	isShared := o.CPU != nil && o.CPU.Change != nil && gap(o.CPU) > 0
	return change >= leastChange && gap(o.Wall) > 0 && (isShared || gap(o.Wall) > change/3)
}

// The rounding hides the few allocations that the runtime itself makes.
func bytesPerOp(r overhead.Run) float64  { return math.Round(perOp(r.AllocBytes, r)) }
func allocsPerOp(r overhead.Run) float64 { return math.Round(100*perOp(r.Allocs, r)) / 100 }

// amountOf goes by differences, since either side may be 0.
func amountOf(s *store.Series, alpha float64, of metric) Amount {
	a := Amount{Baseline: mean(s.Baseline, of), Treated: mean(s.Treated, of)}
	if s.Runs() < fewestPairs || a.Baseline == 0 && a.Treated != 0 {
		return a
	}
	changes := make([]float64, s.Runs())
	for i := range changes {
		if a.Baseline != 0 {
			changes[i] = (of(s.Treated[i]) - of(s.Baseline[i])) / a.Baseline
		}
	}
	e := stats.Mean(changes).At(alpha)
	low, high := e.Interval()
	a.Change = &Change{e.Value, max(low, -1), high}
	return a
}
