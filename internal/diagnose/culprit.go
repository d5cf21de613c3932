package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
)

// blame adds up weights by function.
type blame struct {
	functions []*suspect
	byName    map[string]*suspect
}

type suspect struct {
	weight int64
	line   analysis.Place // the heaviest
	lines  map[analysis.Place]int64
}

func (b *blame) add(at analysis.Place, weight int64) {
	s := b.byName[at.Func]
	if s == nil {
		if b.byName == nil {
			b.byName = map[string]*suspect{}
		}
		s = &suspect{line: at, lines: map[analysis.Place]int64{}}
		b.byName[at.Func], b.functions = s, append(b.functions, s)
	}
	s.weight += weight
	if s.lines[at] += weight; s.lines[at] > s.lines[s.line] {
		s.line = at
	}
}

func (b *blame) heaviest() *suspect {
	if len(b.functions) == 0 {
		return new(suspect)
	}
	return slices.MaxFunc(b.functions, func(x, y *suspect) int { return cmp.Compare(x.weight, y.weight) })
}

// culpritOf returns the function behind the stacks, and its share of their weight. If the
// weight is spread thinly, that is the innermost function which has most of it under it.
func culpritOf(stacks []analysis.Weighted) (analysis.Place, float64) {
	var own, users, under blame
	var total int64
	for _, s := range stacks {
		total += s.Weight
		if own.add(s.Stack.Place(), s.Weight); s.Stack.IsUsers() {
			users.add(s.Stack.Place(), s.Weight)
		}
	}
	top := own.heaviest()
	if mine := users.heaviest(); mine.weight >= top.weight/4 && mine.weight > 0 {
		top = mine
	}
	if ratio(top.weight, total) >= 0.3 || len(stacks) == 0 {
		return top.line, ratio(top.weight, total)
	}
	for _, s := range stacks {
		seen := map[string]bool{}
		for _, frame := range s.Stack {
			if !seen[frame.Func] && gofunc.IsUsers(frame.Func, frame.File) {
				under.add(analysis.PlaceOf(frame), s.Weight)
			}
			seen[frame.Func] = true
		}
	}
	most := slices.DeleteFunc(under.functions, func(s *suspect) bool { return ratio(s.weight, total) < 0.5 })
	if len(most) > 0 {
		top = slices.MinFunc(most, func(x, y *suspect) int { return cmp.Compare(x.weight, y.weight) })
	}
	return top.line, ratio(top.weight, total)
}

func weighLegs(legs []analysis.Leg) []analysis.Weighted {
	stacks := make([]analysis.Weighted, len(legs))
	for i, l := range legs {
		stacks[i] = analysis.Weighted{Stack: l.Stack, Weight: int64(l.Total)}
	}
	return stacks
}

// name writes a place in a sentence.
func name(p analysis.Place) string {
	return cmp.Or(gofunc.Short(p.Func), "code that the recording does not show")
}

var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|\[\.\.\.\]|-fm|-range\d+)+$`)

// wordsOf splits a function's own name, so that "pkg.(*T).waitForIO.func1" gives wait, for and io.
func wordsOf(function string) []string {
	own := closureSuffix.ReplaceAllString(function, "")
	own = own[strings.LastIndexByte(own, '.')+1:]
	var spaced strings.Builder
	afterLower := false
	for _, r := range own {
		if afterLower && unicode.IsUpper(r) || r == '_' {
			spaced.WriteByte(' ')
		}
		if afterLower = unicode.IsLower(r); r != '_' {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// speaksOf reports whether a function on the stack, but for Go's own plumbing, has one of the
// words in its name. It settles the cases that a trace shows alike, such as polling and pacing.
func speaksOf(s analysis.Stack, words []string) bool {
	for _, frame := range s {
		if !gofunc.IsPlumbing(frame.Func, frame.File) && !gofunc.IsWrapper(frame.Func) &&
			slices.ContainsFunc(wordsOf(frame.Func), func(word string) bool { return slices.Contains(words, word) }) {
			return true
		}
	}
	return false
}

// placeBeyond returns the innermost of the user's functions that is no helper, to judge by the words of its name.
func placeBeyond(s analysis.Stack, isHelper func(words []string) bool) analysis.Place {
	for _, frame := range s {
		if gofunc.IsUsers(frame.Func, frame.File) && !isHelper(wordsOf(frame.Func)) {
			return analysis.PlaceOf(frame)
		}
	}
	return s.Place()
}

// nearest returns the stack up to so many functions from the place that a reader would go to.
func nearest(s analysis.Stack, functions int) analysis.Stack {
	return s[:min(len(s), len(s.Library())+functions)]
}
