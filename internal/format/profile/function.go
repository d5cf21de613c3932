package profile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// Function is one function of a profile in detail.
type Function struct {
	Row
	// A recursive call is in neither list.
	Callers, Callees []Part
	Lines            []Line // in the order of the source
}

// Line is the value at one line of a function.
type Line struct {
	stack.Frame
	Flat, Cum int64
}

// Functions returns at most so many of the functions that match a pattern, by
// falling cumulative value, and how many match. It uses whole stacks.
func (p *Profile) Functions(pattern *regexp.Regexp, most int) (functions []Function, matches int) {
	_, rows := p.top(true)
	rows = slices.DeleteFunc(rows, func(r *Row) bool { return !pattern.MatchString(r.Func) })
	for _, row := range rows[:min(most, len(rows))] {
		functions = append(functions, p.function(row))
	}
	return functions, len(rows)
}

func (p *Profile) function(row *Row) Function {
	callers, callees, lines := map[string]int64{}, map[string]int64{}, map[stack.Frame]*Line{}
	// What recursion repeats on a stack counts once.
	type edge struct {
		caller, callee string
		line           stack.Frame
	}
	seen := map[edge]bool{}
	isNew := func(e edge) bool {
		was := seen[e]
		seen[e] = true
		return !was
	}
	for _, s := range p.Samples {
		clear(seen)
		for i, frame := range s.Stack {
			if frame.Func != row.Func {
				continue
			}
			frame.PC = 0
			if lines[frame] == nil {
				lines[frame] = &Line{Frame: frame}
			}
			if isNew(edge{line: frame}) {
				lines[frame].Cum += s.Value
			}
			if i == 0 {
				lines[frame].Flat += s.Value
			} else if callee := s.Stack[i-1].Func; callee != row.Func && isNew(edge{callee: callee}) {
				callees[callee] += s.Value
			}
			if i+1 < len(s.Stack) {
				if caller := s.Stack[i+1].Func; caller != row.Func && isNew(edge{caller: caller}) {
					callers[caller] += s.Value
				}
			}
		}
	}
	f := Function{Row: *row, Callers: partsOf(callers), Callees: partsOf(callees)}
	for _, line := range slices.SortedFunc(maps.Values(lines), func(a, b *Line) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	}) {
		f.Lines = append(f.Lines, *line)
	}
	return f
}
