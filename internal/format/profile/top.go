package profile

import (
	"cmp"
	"slices"
	"strings"
)

// Row is one function's part of a profile.
type Row struct {
	Func string
	// Flat is the value in the function itself, and Cum includes what it called.
	Flat, Cum int64
	// These divide Flat.
	Count, OnCPU int64
	ByState      map[string]int64
}

// SkipsLibrary reports whether a type's innermost frames would always be the
// same few that park a goroutine. Its table cuts stacks at the responsible function.
func (t Type) SkipsLibrary() bool {
	return !slices.Contains([]Type{CPU, Heap, Allocs, Retained, Calls, Perf, Other}, t)
}

// Top returns the profile's total, and its functions by falling flat or cumulative value.
func (p *Profile) Top(byCum bool) (total Row, rows []*Row) {
	if p.Type.SkipsLibrary() {
		p = p.WithoutLibrary()
	}
	return p.top(byCum)
}

// WithoutLibrary returns a copy whose stacks are cut at the responsible function.
func (p *Profile) WithoutLibrary() *Profile {
	cut := *p
	cut.Samples, cut.file = slices.Clone(p.Samples), nil
	for i, s := range cut.Samples {
		if s.Stack[0].File != "" { // bare addresses have no responsible function
			cut.Samples[i].Stack = s.Stack[max(0, s.Stack.Responsible()):]
		}
	}
	return &cut
}

func (p *Profile) top(byCum bool) (total Row, rows []*Row) {
	total.ByState = map[string]int64{}
	type entry struct {
		Row
		// lastSample, counted from 1, keeps recursion from adding a sample twice.
		lastSample int
	}
	byFunc := map[string]*entry{}
	for n, s := range p.Samples {
		total.add(s)
		for depth := range s.Stack {
			name := s.Stack[depth].Func
			e := byFunc[name]
			if e == nil {
				e = &entry{Row: Row{Func: name}}
				byFunc[name], rows = e, append(rows, &e.Row)
			}
			if e.lastSample <= n {
				e.lastSample = n + 1
				e.Cum += s.Value
			}
			if depth == 0 {
				e.add(s)
			}
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int {
		flat, cum := largerFirst(a.Flat, b.Flat), largerFirst(a.Cum, b.Cum)
		if byCum {
			flat, cum = cum, flat
		}
		if order := cmp.Or(flat, cum); order != 0 {
			return order
		}
		return strings.Compare(a.Func, b.Func)
	})
	return total, rows
}

// largerFirst ignores signs, since in a profile of differences a large fall matters too.
func largerFirst(a, b int64) int { return cmp.Compare(max(b, -b), max(a, -a)) }

func (r *Row) add(s Sample) {
	r.Flat += s.Value
	r.Count += s.Count
	if s.OnCPU {
		r.OnCPU += s.Value
		return
	}
	if r.ByState == nil {
		r.ByState = map[string]int64{}
	}
	r.ByState[s.State] += s.Value
}

// Part is a name's share of a value.
type Part struct {
	Name  string
	Value int64
}

func partsOf(byName map[string]int64) []Part {
	parts := make([]Part, 0, len(byName))
	for name, value := range byName {
		parts = append(parts, Part{name, value})
	}
	slices.SortFunc(parts, func(a, b Part) int {
		return cmp.Or(largerFirst(a.Value, b.Value), cmp.Compare(a.Name, b.Name))
	})
	return parts
}
