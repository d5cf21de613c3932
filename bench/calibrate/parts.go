package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/render"
)

func jobsOf(s plan.Settings, workloads []string, concurrency []int, profilers ...string) []plan.Job {
	m := plan.Matrix{Concurrency: concurrency, Profilers: profilers}
	for _, name := range workloads {
		m.Workloads = append(m.Workloads, overhead.Workload{Name: name})
	}
	comparisons, err := m.Comparisons(s.Rates)
	check(err)
	return s.Jobs(comparisons...)
}

// trialJobs compares json and http with themselves, in turn.
func trialJobs(s plan.Settings, trials int, slowdown float64) []plan.Job {
	kinds := jobsOf(s, []string{"json", "http"}, nil, plan.None)
	jobs := make([]plan.Job, trials)
	for i := range jobs {
		jobs[i] = kinds[i%len(kinds)]
		jobs[i].Slowdown = slowdown
	}
	return jobs
}

// score is how some results fared against a known truth.
type score struct {
	trials, alarms, found, unjudged int
	worstError, medianMargin        float64
}

func scoreOf(results []*result.Result, truth float64) score {
	s, margins := score{trials: len(results)}, []float64{}
	for _, r := range results {
		if r.Verdict == result.TooFewRuns {
			s.unjudged++
			margins = append(margins, math.Inf(1))
			continue
		}
		if r.Verdict != result.NoDifference {
			s.alarms++
		}
		if r.Verdict == result.Slower && r.Wall.Low <= truth && truth <= r.Wall.High {
			s.found++
		}
		s.worstError = max(s.worstError, math.Abs(r.Wall.Delta-truth))
		margins = append(margins, (r.Wall.High-r.Wall.Low)/2)
	}
	slices.Sort(margins)
	s.medianMargin = (margins[(len(margins)-1)/2] + margins[len(margins)/2]) / 2
	return s
}

func (s score) row(label string, count int) {
	tableRow(label, fmt.Sprintf("%d of %d", count, s.trials), s.unjudged,
		fmt.Sprintf("%.1f%%", 100*s.worstError), fmt.Sprintf("±%.1f%%", 100*s.medianMargin))
}

func (c *calibration) null() {
	trials, long := cmp.Or(c.trials, 40), c.settings
	long.Method = overhead.LongRuns
	inSlices := c.measure("null", trialJobs(c.settings, trials, 0))
	inOnePiece := c.measure("null-long", trialJobs(long, trials, 0))
	tableHead("A program against itself", "Method", "False alarms", "Too few runs", "Worst error", "Median interval")
	ours := scoreOf(eachAlone(inSlices), 0)
	alternating := scoreOf(eachAlone(inOnePiece), 0)
	studies := scoreOf(eachAlone(inBlocks(inOnePiece)), 0)
	ours.row("slices", ours.alarms)
	alternating.row("long runs, the sides alternating", alternating.alarms)
	studies.row("the same runs, the first five against the last five", studies.alarms)
	c.target(10*ours.alarms <= trials && ours.medianMargin <= 0.025,
		"at most 1 false alarm in 10, and a median interval within ±2.5%")
}

// inBlocks relabels runs as if all of one side had come first. That is sound
// only because both sides ran the same program.
func inBlocks(set *store.Set) *store.Set {
	blocks := &store.Set{}
	for _, m := range set.Measurements {
		var inOrder []overhead.Run
		for i := range m.Plain.Runs() {
			inOrder = append(inOrder, m.Plain.Baseline[i], m.Plain.Treated[i])
		}
		half := len(inOrder) / 2
		series := store.Series{Baseline: inOrder[:half], Treated: inOrder[half:]}
		blocks.Measurements = append(blocks.Measurements, &store.Measurement{Job: m.Job, Plain: series})
	}
	return blocks
}

func (c *calibration) planted() {
	const slowdown = 0.05
	set := c.measure("planted", trialJobs(c.settings, cmp.Or(c.trials, 20), slowdown))
	tableHead("A planted slowdown of 5%",
		"Method", "Found, with 5% inside the interval", "Too few runs", "Worst error", "Median interval")
	s := scoreOf(eachAlone(set), slowdown)
	s.row("slices", s.found)
	c.target(20*s.found >= 17*s.trials, "at least 17 in 20")
}

func (c *calibration) methods() {
	jobsWith := func(s plan.Settings) []plan.Job { return jobsOf(s, []string{"http", "chan"}, nil, "trace", "flight") }
	jobs := jobsWith(c.settings)
	long := c.settings
	// Long enough for several generations of the trace, and collected as often, so that only the method differs.
	long.Method, long.Budget, long.Period = overhead.LongRuns, 3*c.settings.Budget, jobs[0].Profilers.Period
	set := c.measure("methods", slices.Concat(jobs, jobsWith(long)))
	tableHead("Slices against long runs", "Workload", "Profiler", "Slices", "Long runs", "Intervals overlap")
	results, all := eachAlone(set), true
	for i, a := range results[:len(jobs)] {
		b := results[len(jobs)+i]
		overlap := a.Wall.Change != nil && b.Wall.Change != nil &&
			a.Wall.Low <= b.Wall.High && b.Wall.Low <= a.Wall.High
		all = all && overlap
		tableRow(a.Workload, a.Profilers, render.ChangeText(a.Wall), render.ChangeText(b.Wall),
			map[bool]string{true: "yes", false: "no"}[overlap])
	}
	c.target(all, "the methods agree within their intervals")
}

func (c *calibration) pacing() {
	set := c.measure("pacing", jobsOf(c.settings, []string{"json"}, []int{8}, "cpu", "trace"))
	tableHead("GC pacing: json at concurrency 8",
		"Profiler", "As measured", "GC cycles per operation", "With equal pacing")
	all := true
	for _, r := range eachAlone(set) {
		controlled, g := "not noted", r.GCControlled
		if g != nil {
			controlled = render.ChangeText(g.Wall)
		}
		all = all && g != nil && (g.Verdict == result.NoDifference || g.Verdict == result.Slower)
		cycles := fmt.Sprintf("%.3f → %.3f", r.Baseline.GCCycles, r.Treated.GCCycles)
		tableRow(r.Profilers, render.ChangeText(r.Wall), cycles, controlled)
	}
	c.target(all, "`gc-pacing` is noted, and the controlled figure is not significantly negative")
}

func (c *calibration) matrix() {
	profilers := append(slices.Clone(plan.ProfilerNames), "all")
	jobs := jobsOf(c.settings, lab.Workloads, []int{1, 8}, profilers...)
	for _, job := range jobs {
		if missing := c.lab.Missing(context.Background(), job.Comparison); missing != "" {
			exit(1, fmt.Errorf("%v cannot run: %s", job, missing))
		}
	}
	results := result.Analyse(c.measure("matrix", jobs)).Results
	for _, kind := range []string{"Wall", "CPU"} {
		title := fmt.Sprintf("%s time per operation, %s", kind, results[0].GoVersion)
		tableHead(title, append([]string{"Workload"}, profilers...)...)
		for row := range slices.Chunk(results, len(profilers)) {
			cells := []any{fmt.Sprintf("%s ×%d", row[0].Workload, row[0].Concurrency)}
			for _, r := range row {
				texts := []string{matrixCell(kind, &r.Outcome)}
				if r.GCControlled != nil {
					texts = append(texts, "equal pacing: "+matrixCell(kind, r.GCControlled))
				}
				cells = append(cells, strings.Join(texts, "<br>"))
			}
			tableRow(cells...)
		}
	}
	fmt.Printf("\nBold marks a change in wall time that holds up among %d comparisons.\n", len(results))
}

func matrixCell(kind string, o *result.Outcome) string {
	switch {
	case kind == "CPU":
		return render.ChangeText(o.CPU)
	case o.Verdict == result.Slower || o.Verdict == result.Faster:
		return "**" + render.ChangeText(o.Wall) + "**"
	}
	return render.ChangeText(o.Wall)
}
