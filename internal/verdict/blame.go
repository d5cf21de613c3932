package verdict

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/analysis"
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

// blameFor adds up the weight in each nameable function itself, with what it
// calls that is not nameable, and all that is under it.
func blameFor(stacks []analysis.Weighted, nameable func(stack.Stack) stack.Stack) (itself, beneath *blame,
	total int64) {
	itself, beneath = new(blame), new(blame)
	for _, s := range stacks {
		frames := nameable(s.Stack)
		if len(frames) == 0 {
			continue
		}
		total += s.Weight
		itself.add(frames[0].Place(), s.Weight)
		for i, frame := range frames {
			if !frames[:i].Has(frame.Func) {
				beneath.add(frame.Place(), s.Weight)
				beneath.byName[frame.Func].depth += float64(i) * float64(s.Weight)
			}
		}
	}
	return itself, beneath, total
}

// innermostWith returns the innermost function with a share of the total, or the zero Place.
// Everything is under main, so that says nothing.
func (b *blame) innermostWith(share float64, total int64) stack.Place {
	enough := slices.DeleteFunc(slices.Clone(b.functions), func(s *suspect) bool {
		return ratio(s.weight, total) < share || s.line.Func == "main.main"
	})
	if len(enough) == 0 {
		return stack.Place{}
	}
	return slices.MinFunc(enough, func(a, b *suspect) int {
		return cmp.Compare(a.depth/float64(a.weight), b.depth/float64(b.weight))
	}).line
}
