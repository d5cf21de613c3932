package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// functionsToPool is how many each pair lists, so that one which changed in most of them is in the first's list too.
const functionsToPool = 200

// pool makes the first of several pairs on one basis stand for them all, with the means and the spread of each side.
func pool(pairs []*Comparison, top int) *Comparison {
	if len(pairs) == 1 {
		return pairs[0]
	}
	c, rows := pairs[0], make([]map[rowName]*Change, len(pairs))
	olds, news := map[string]bool{}, map[string]bool{}
	for i, pair := range pairs {
		rows[i], olds[pair.Old.Path], news[pair.New.Path] = pair.rows(), true, true
	}
	for name, change := range rows[0] {
		was, is := map[string]float64{}, map[string]float64{} // by recording, since one may be in several pairs
		var starved float64
		for i, pair := range pairs {
			if rows[i][name] == nil && name.function == "" {
				continue
			}
			other := cmp.Or(rows[i][name], new(Change))
			was[pair.Old.Path], is[pair.New.Path] = other.Old, other.New
			starved += other.starved / float64(len(pairs))
			change.OldAtLeast = change.OldAtLeast || other.OldAtLeast
			change.NewAtLeast = change.NewAtLeast || other.NewAtLeast
		}
		change.setMeans(sampleOf(was), sampleOf(is), starved)
	}
	for i := range c.Profiles {
		c.Profiles[i].Functions = mostChanged(c.Profiles[i].Functions, top)
	}
	for i := range c.Benchmarks {
		c.Benchmarks[i].Functions = mostChanged(c.Benchmarks[i].Functions, top)
	}
	c.Repeats, c.Old.Runs, c.New.Runs = pairs, len(olds), len(news)
	if min(len(olds), len(news)) > 1 {
		c.NoiseFloor = 0
	}
	return c
}

func sampleOf(values map[string]float64) stats.Sample {
	return stats.Sample{Xs: slices.Sorted(maps.Values(values))}
}

// setMeans takes for the noise the margin of Welch's 95% interval, if each side has a spread.
func (c *Change) setMeans(was, is stats.Sample, starved float64) {
	olds, news, noise := float64(len(was.Xs)), float64(len(is.Xs)), c.noise
	if min(olds, news) > 1 {
		noise = 0 // if the test fails, it is because nothing varies
		if test, err := stats.TwoSampleWelchTTest(was, is, stats.LocationDiffers); err == nil {
			noise = stats.InvCDF(stats.TDist{V: test.DoF})(0.975) * math.Sqrt(was.Variance()/olds+is.Variance()/news)
		}
	}
	c.set(was.Mean(), is.Mean(), noise)
	c.oldDoubt, c.newDoubt, c.starved = c.oldDoubt/olds, c.newDoubt/news, starved
	c.WithinNoise = c.WithinNoise || c.size() <= starved
}

// rowName tells a figure from the others of a comparison. A function that a pair does not list has not changed in it.
type rowName struct {
	section, name, function string
	figure                  int
}

func (c *Comparison) rows() map[rowName]*Change {
	rows := map[rowName]*Change{}
	add := func(section, name string, changes ...*Change) {
		for i, change := range changes {
			if change != nil {
				rows[rowName{section: section, name: name, figure: i}] = change
			}
		}
	}
	addFunctions := func(section, name string, functions []Function) {
		for i, f := range functions {
			rows[rowName{section: section, name: name, function: f.Func}] = &functions[i].Change
		}
	}
	add("overall", "", c.Elapsed, c.CPU, c.Allocated, c.InUse, c.Goroutines)
	if gc := c.GC; gc != nil {
		add("gc", "", gc.Cycles, gc.STW, gc.Work, gc.Assist, gc.PeakHeap)
	}
	for _, s := range c.States {
		add("state", s.Name, s.Time)
	}
	for _, l := range c.Tasks {
		add("task", l.Name, l.P50, l.P90, l.P99)
	}
	for _, l := range c.Regions {
		add("region", l.Name, l.P50, l.P90, l.P99)
	}
	for _, b := range c.Benchmarks {
		add("benchmark", b.Name, b.Time, b.CPU, b.Allocated, b.Allocs)
		addFunctions("benchmark", b.Name, b.Functions)
	}
	for _, p := range c.Profiles {
		add("profile", string(p.Type), p.Total)
		addFunctions("profile", string(p.Type), p.Functions)
	}
	return rows
}
