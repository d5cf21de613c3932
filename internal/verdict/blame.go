package verdict

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/stack"
)

// blame adds up weights by function.
type blame struct {
	functions []*suspect
	byName    map[string]*suspect
}

type suspect struct {
	weight int64
	// depth is the sum, by weight, of how many nameable frames lay inside it.
	depth float64
	line  stack.Place // the heaviest
	lines map[int64]int64
}

func byWeight(a, b *suspect) int { return cmp.Compare(a.weight, b.weight) }

func (b *blame) add(at stack.Place, weight int64) {
	s := b.byName[at.Func]
	if s == nil {
		if b.byName == nil {
			b.byName = map[string]*suspect{}
		}
		s = &suspect{line: at, lines: map[int64]int64{}}
		b.byName[at.Func], b.functions = s, append(b.functions, s)
	}
	s.weight += weight
	s.lines[at.Line] += weight
	if s.lines[at.Line] > s.lines[s.line.Line] {
		s.line = at
	}
}

func (b *blame) heaviest() *suspect {
	if len(b.functions) == 0 {
		return new(suspect)
	}
	return slices.MaxFunc(b.functions, byWeight)
}

// sharesUnder returns each function's share of the weight, with all that it calls.
func sharesUnder(stacks []tally.Weighted) map[string]float64 {
	weights, lastIn := map[string]int64{}, map[string]*tally.Weighted{}
	for i := range stacks {
		s := &stacks[i]
		for _, frame := range s.Stack {
			if lastIn[frame.Func] != s {
				lastIn[frame.Func] = s
				weights[frame.Func] += s.Weight
			}
		}
	}
	shares, total := map[string]float64{}, weight(stacks)
	for function, under := range weights {
		shares[function] = ratio(under, total)
	}
	return shares
}

// innermostWith returns the innermost function with a share of the weight under it, or the zero Place.
// Everything is under main, so that says nothing.
func innermostWith(share float64, stacks []tally.Weighted) stack.Place {
	under := sharesUnder(stacks)
	// Only the few that are left need their lines and depths.
	maps.DeleteFunc(under, func(name string, has float64) bool { return has < share || name == "main.main" })
	if len(under) == 0 {
		return stack.Place{}
	}
	var enough blame
	for _, s := range stacks {
		for i, frame := range s.Stack {
			if _, ok := under[frame.Func]; ok && !s.Stack[:i].Has(frame.Func) {
				enough.add(frame.Place(), s.Weight)
				enough.byName[frame.Func].depth += float64(i) * float64(s.Weight)
			}
		}
	}
	return slices.MinFunc(enough.functions, func(a, b *suspect) int {
		return cmp.Compare(a.depth/float64(a.weight), b.depth/float64(b.weight))
	}).line
}
