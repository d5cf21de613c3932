package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
)

// Row is one function's part of a profile.
type Row struct {
	Func string
	// Flat is the time in the function itself, and Cum includes what it called.
	Flat, Cum time.Duration
	// These divide Flat.
	Count   int64
	OnCPU   time.Duration
	ByState map[string]time.Duration
}

// Top returns the profile's total, and its functions by falling flat or cumulative time.
//
// Outside a CPU profile, the innermost frames would always be the same few that
// park a goroutine, so stacks are cut at the function responsible for them.
func (p *Profile) Top(byCum bool) (total Row, rows []*Row) {
	total.ByState = map[string]time.Duration{}
	byFunc := map[string]*Row{}
	for _, s := range p.Samples {
		stack := s.Stack
		if p.Type != CPU {
			stack = stack[max(0, Responsible(stack)):]
		}
		seen := map[string]bool{}
		for _, frame := range stack {
			if byFunc[frame.Func] == nil {
				byFunc[frame.Func] = &Row{Func: frame.Func, ByState: map[string]time.Duration{}}
			}
			if !seen[frame.Func] {
				seen[frame.Func] = true
				byFunc[frame.Func].Cum += s.Time
			}
		}
		total.add(s)
		byFunc[stack[0].Func].add(s)
	}
	return total, slices.SortedFunc(maps.Values(byFunc), func(a, b *Row) int {
		flat, cum := cmp.Compare(b.Flat, a.Flat), cmp.Compare(b.Cum, a.Cum)
		if byCum {
			flat, cum = cum, flat
		}
		return cmp.Or(flat, cum, cmp.Compare(a.Func, b.Func))
	})
}

func (r *Row) add(s Sample) {
	r.Flat += s.Time
	r.Count += s.Count
	if s.OnCPU {
		r.OnCPU += s.Time
	} else {
		r.ByState[s.State] += s.Time
	}
}

// Responsible returns the index of the frame that a reader of a stack would go
// to: the innermost in the user's code, or else the function that the goroutine
// runs. It returns -1 if there is neither.
func Responsible(stack []trace.Frame) int {
	if i := slices.IndexFunc(stack, func(f trace.Frame) bool { return gofunc.IsUsers(f.Func, f.File) }); i >= 0 {
		return i
	}
	for i, f := range slices.Backward(stack) {
		if !gofunc.IsWrapper(f.Func) {
			return i
		}
	}
	return -1
}
