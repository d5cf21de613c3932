package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/profile"
)

// Functions is what changed in one type of profile.
type Functions struct {
	Type    profile.Type `json:"type"`
	Measure string       `json:"measure"`
	Unit    string       `json:"unit"`
	Total   *Change      `json:"total"`
	// Functions are those that changed most, first those beyond the noise.
	Functions []Function `json:"functions"`
}

// Function is the value in a function and in the Go library code that it calls.
type Function struct {
	Func string `json:"func"`
	// File and Line are set for those of a benchmark.
	File string `json:"file,omitempty"`
	Line int64  `json:"line,omitempty"`
	Change
}

// isLevel reports whether a type is a state at one moment, as opposed to a sum over time.
func isLevel(t profile.Type) bool {
	return t == profile.Heap || t == profile.Retained || t == profile.Goroutine || t == profile.Leak
}

func isDifference(p *profile.Profile) bool {
	return p.IsDifference() || p.Type == profile.Heap && p.InUseIsDifference()
}

// obstacle says why two profiles of a type cannot be compared, or returns "".
func (c *Comparison) obstacle(was, is *profile.Profile) string {
	switch {
	case was.Measure != is.Measure:
		return fmt.Sprintf("one measures %s in %s, the other %s in %s",
			was.Measure.Name, was.Measure.Unit, is.Measure.Name, is.Measure.Unit)
	case isDifference(was) || isDifference(is):
		return "one is already a difference"
	case isLevel(was.Type):
		return ""
	case was.Type != profile.CPU && slices.Contains(profile.TraceTypes, was.Type) && c.old.Trace != nil &&
		c.new.Trace != nil && !c.tracesAddUp():
		return partialTrace
	case c.Basis.divisor(c.old, c.old.spanOf(was)) == 0 || c.Basis.divisor(c.new, c.new.spanOf(is)) == 0:
		return noSpan
	}
	return ""
}

func (c *Comparison) compareFunctions(t profile.Type, top int) {
	was, is, what := c.old.Profiles[t], c.new.Profiles[t], string(t)+" profile"
	if !c.inBoth(what, was != nil, is != nil) {
		return
	}
	if why := c.obstacle(was, is); why != "" {
		c.leaveOut(what, why)
		return
	}
	compare := c.sum
	if isLevel(t) {
		compare = level
	} else if was.Type != profile.CPU && was.Type != profile.Perf && t != profile.Other && was.Measure.IsTime() {
		compare = func(was, is amount) *Change {
			change := c.sum(was, is)
			c.excuse(change)
			return change
		}
	}
	oldTotal, olds := rowsOf(was)
	newTotal, news := rowsOf(is)
	f := Functions{
		Type: t, Measure: was.Measure.Name, Unit: was.Measure.Unit, Functions: []Function{},
		Total: compare(c.old.amountOf(was, oldTotal), c.new.amountOf(is, newTotal)),
	}
	for _, name := range uniq.Keys(olds, news) {
		change := compare(c.old.amountOf(was, olds[name]), c.new.amountOf(is, news[name]))
		if strings.HasPrefix(name, "0x") {
			c.leaveOut("part of the "+what, "addresses without a function's name cannot be matched")
		} else if change.size() > 0 {
			f.Functions = append(f.Functions, Function{Func: name, Change: *change})
		}
	}
	f.Functions = mostChanged(f.Functions, top)
	c.Profiles = append(c.Profiles, f)
}

// mostChanged keeps the top ones, first those beyond the noise.
func mostChanged(functions []Function, top int) []Function {
	slices.SortFunc(functions, func(a, b Function) int {
		if a.WithinNoise == b.WithinNoise {
			return cmp.Or(cmp.Compare(b.size(), a.size()), strings.Compare(a.Func, b.Func))
		} else if a.WithinNoise {
			return 1
		}
		return -1
	})
	return slices.Clone(functions[:min(top, len(functions))])
}

// rowsOf adds up each sample at one function. Unlike a profile's table, it need not walk whole stacks.
func rowsOf(p *profile.Profile) (total profile.Row, byFunc map[string]profile.Row) {
	if p.Type != profile.Other {
		p = p.WithoutLibrary()
	}
	add := func(row profile.Row, s *profile.Sample) profile.Row {
		row.Flat += s.Value
		row.Count += s.Count
		if s.OnCPU {
			row.OnCPU += s.Value
		}
		return row
	}
	byFunc = map[string]profile.Row{}
	for i := range p.Samples {
		s := &p.Samples[i]
		total = add(total, s)
		byFunc[s.Stack[0].Func] = add(byFunc[s.Stack[0].Func], s)
	}
	return total, byFunc
}

// amountOf adds to a row of a profile how far it can be trusted.
func (in *Input) amountOf(p *profile.Profile, row profile.Row) amount {
	a := amount{value: float64(row.Flat), span: in.spanOf(p)}
	switch p.Type {
	case profile.CPU:
		a.variance = a.value * float64(p.Period)
	case profile.Heap, profile.Allocs:
		a.variance = a.value * float64(p.BytesPerSample())
	case profile.Perf:
		a.variance = a.value * a.value / float64(max(1, row.Count))
	case profile.Goroutine:
		a.slack = 1
	case profile.Leak, profile.Retained, profile.Other:
	default:
		// A trace times the waits, and CPU samples place the running time.
		a.slack, a.variance = timeOver(0, a.span).slack, float64(row.OnCPU)*float64(p.Period)
	}
	a.variance = max(0, a.variance)
	return a
}

// Difference returns the two profiles of a type, each with the factor that puts it on the basis.
func (c *Comparison) Difference(t profile.Type) (before, after profile.Scaled, err error) {
	was, is := c.old.Profiles[t], c.new.Profiles[t]
	if was == nil || is == nil {
		return before, after, fmt.Errorf("%s and %s do not both have a profile of type %s\nChoose another with -type",
			c.Old.Path, c.New.Path, t)
	}
	if why := c.obstacle(was, is); why != "" {
		return before, after, fmt.Errorf("the %s profiles cannot be compared: %s", t, why)
	}
	before, after = profile.Scaled{Profile: was, Factor: 1}, profile.Scaled{Profile: is, Factor: 1}
	if !isLevel(t) {
		before.Factor /= c.Basis.divisor(c.old, c.old.spanOf(was))
		after.Factor /= c.Basis.divisor(c.new, c.new.spanOf(is))
	}
	return before, after, nil
}
