package verdict

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// blame adds up weights by function.
type blame struct {
	functions []*suspect
	byName    map[string]*suspect
}

type suspect struct {
	weight int64
	line   stack.Place // the heaviest
	lines  map[stack.Place]int64
}

func byWeight(a, b *suspect) int { return cmp.Compare(a.weight, b.weight) }

func (b *blame) add(at stack.Place, weight int64) {
	s := b.byName[at.Func]
	if s == nil {
		if b.byName == nil {
			b.byName = map[string]*suspect{}
		}
		s = &suspect{line: at, lines: map[stack.Place]int64{}}
		b.byName[at.Func], b.functions = s, append(b.functions, s)
	}
	s.weight += weight
	s.lines[at] += weight
	if s.lines[at] > s.lines[s.line] {
		s.line = at
	}
}

func (b *blame) heaviest() *suspect {
	if len(b.functions) == 0 {
		return new(suspect)
	}
	return slices.MaxFunc(b.functions, byWeight)
}
