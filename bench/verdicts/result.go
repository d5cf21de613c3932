package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// The targets. The errors of costs are shares of the slow run.
const (
	leastRight  = 0.95
	medianError = 0.10
	worstError  = 0.25
)

type judgement struct {
	program
	variant  variant
	findings []verdict.Finding
	right    bool
}

// estimate sets a wall cost beside what the twin saves, both as shares of the slow run.
type estimate struct {
	name       string
	cost, gain float64
}

func (e estimate) error() float64 { return math.Abs(e.cost - e.gain) }

type result struct {
	input      input
	judgements []judgement
	estimates  []estimate
}

// compareCost leaves out a deadlock, which has no end to compare.
func (r *result) compareCost(p program, before, after report) {
	if p.Timed || !p.isNamedBy(before.Findings) {
		return
	}
	first, elapsed := before.Findings[0], float64(before.Trace.Duration)
	if first.CostKind == verdict.Wall && first.ID != verdict.Deadlock {
		gain := 1 - float64(after.Trace.Duration)/elapsed
		r.estimates = append(r.estimates, estimate{p.name(slow), float64(first.Cost) / elapsed, gain})
	}
}

func (r *result) errors() (median, worst float64) {
	if len(r.estimates) == 0 {
		return 0, 0
	}
	var errors []float64
	for _, e := range r.estimates {
		errors = append(errors, e.error())
	}
	slices.Sort(errors)
	return errors[len(errors)/2], errors[len(errors)-1]
}

func (r *result) count(test func(judgement) bool) (right, all int) {
	for _, j := range r.judgements {
		if !test(j) {
			continue
		}
		all++
		if j.right {
			right++
		}
	}
	return right, all
}

func (r *result) meetsTargets() bool {
	right, all := r.count(func(judgement) bool { return true })
	if r.input == anonymized {
		return right == all
	}
	median, worst := r.errors()
	return float64(right) >= leastRight*float64(all) && median <= medianError && worst <= worstError
}

func (r *result) text(verbose bool) string {
	var out strings.Builder
	for _, j := range r.judgements {
		if !j.right || verbose {
			fmt.Fprintf(&out, "  %-5t %s %v: %s\n", j.right, j.name(j.variant), j.Findings, describe(j.findings))
		}
	}
	for _, e := range r.estimates {
		if e.error() > worstError || verbose {
			fmt.Fprintf(&out, "  cost  %s: %.0f%% of the run, and its twin saves %.0f%%\n", e.name, 100*e.cost,
				100*e.gain)
		}
	}
	for _, kind := range []string{"planted", "real"} {
		fmt.Fprintf(&out, "  %s:", kind)
		for _, v := range []variant{slow, fixed, healthy} {
			right, all := r.count(func(j judgement) bool {
				return j.variant == v && (j.Source != "") == (kind == "real")
			})
			fmt.Fprintf(&out, "  %s %d of %d", v, right, all)
		}
		out.WriteString("\n")
	}
	if median, worst := r.errors(); len(r.estimates) > 0 {
		fmt.Fprintf(&out, "  %d wall costs are off by a median %.0f%% of the run, and at most by %.0f%%\n",
			len(r.estimates), 100*median, 100*worst)
	}
	return out.String()
}

func describe(findings []verdict.Finding) string {
	var list []string
	for _, f := range findings {
		text := fmt.Sprintf("%s (%v) in %s", f.ID, f.Cost.Round(1e6), f.Culprit.Func)
		if f.Inside.Func != "" {
			text += " inside " + stack.Short(f.Inside.Func)
		}
		if len(f.Symptoms) > 0 {
			text += " {" + describe(f.Symptoms) + "}"
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}
