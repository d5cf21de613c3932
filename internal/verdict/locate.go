package verdict

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// locate names the places behind some stacks, at the level where an engineer would make the fix.
func (f *facts) locate(stacks []tally.Weighted) (at Places) {
	at.Culprit = f.ownCulprit(stacks)
	if at.Culprit.Func != "" {
		stacks = under(stacks, at.Culprit.Func)
	}
	dependencyFrames := func(s stack.Stack) stack.Stack {
		return f.framesOf(s[:f.innermost(s, stack.Own)], stack.Dependency)
	}
	dependencies := slices.DeleteFunc(slices.Clone(stacks), func(w tally.Weighted) bool {
		return !f.inDependency(w.Stack)
	})
	if ratio(weight(dependencies), weight(stacks)) >= most {
		at.Inside = level(dependencies, dependencyFrames)
		stacks = under(dependencies, at.Inside.Func)
	}
	at.Via = f.via(stacks)
	if at.Culprit.Func == "" {
		at.Culprit, at.Inside = cmp.Or(at.Inside, level(stacks, responsibleFrame)), stack.Place{}
	}
	return at
}

func (f *facts) ownCulprit(stacks []tally.Weighted) stack.Place {
	return level(stacks, func(s stack.Stack) stack.Stack {
		return f.framesOf(f.withoutForwarders(f.withoutHooks(f.withoutMiddleware(s))), stack.Own)
	})
}

// locateCall is locate for a cost that lies in how often a library is called, so that Inside is the function that is.
func (f *facts) locateCall(ps parts) Places {
	at := f.locate(ps.weighted())
	if at.Inside.Func == "" {
		return at
	}
	at.Inside = level(under(ps.weighted(), at.Culprit.Func), func(s stack.Stack) stack.Stack {
		called := f.framesOf(s[:f.innermost(s, stack.Own)], stack.Dependency)
		return called[max(0, len(called)-1):]
	})
	at.Via = stack.Place{}
	return at
}

// inDependency reports whether the innermost frame of any module is a dependency's.
func (f *facts) inDependency(s stack.Stack) bool {
	i := f.innermost(s, stack.Own, stack.Dependency)
	return i < len(s) && f.owner(s[i]) == stack.Dependency
}

func (f *facts) locateOne(s stack.Stack) Places {
	return f.locate([]tally.Weighted{{Stack: f.continued(s, nil), Weight: 1}})
}

// framesOf leaves out a sync.Pool's New, which works for whoever calls Get.
// It copies no frames where they are adjacent, as they mostly are.
func (f *facts) framesOf(s stack.Stack, owner stack.Owner) (frames stack.Stack) {
	first := 0
	for i := range s {
		switch {
		case f.owner(s[i]) != owner, i+1 < len(s) && s[i+1].Func == "sync.(*Pool).Get":
		case len(frames) == 0:
			first, frames = i, s[i:i+1:i+1]
		case i == first+len(frames):
			frames = s[first : i+1 : i+1]
		default:
			frames = append(frames, s[i])
		}
	}
	return frames
}

func responsibleFrame(s stack.Stack) stack.Stack {
	if i := s.Responsible(); i >= 0 {
		return s[i : i+1]
	}
	return nil
}

func under(stacks []tally.Weighted, function string) []tally.Weighted {
	return slices.DeleteFunc(slices.Clone(stacks), func(w tally.Weighted) bool { return !w.Stack.Has(function) })
}

func weight(stacks []tally.Weighted) (sum int64) {
	for _, s := range stacks {
		sum += s.Weight
	}
	return sum
}

// level returns the function, among the frames that may be named, that has a large share of the
// weight by itself. If the weight is spread thinly, it is the one that has most of it under it.
func level(stacks []tally.Weighted, nameable func(stack.Stack) stack.Stack) stack.Place {
	const large = 0.4
	var itself blame
	named := make([]tally.Weighted, 0, len(stacks))
	for _, s := range stacks {
		s.Stack = nameable(s.Stack)
		if len(s.Stack) > 0 {
			named = append(named, s)
			itself.add(s.Stack[0].Place(), s.Weight)
		}
	}
	top, total := itself.heaviest(), weight(named)
	if ratio(top.weight, total) >= large {
		return top.line
	}
	return cmp.Or(innermostWith(most, named), top.line)
}

// via returns the function of Go's library that most of the weight is under, as called from a module.
func (f *facts) via(stacks []tally.Weighted) stack.Place {
	var called blame
	for _, s := range stacks {
		i := f.innermost(s.Stack, stack.Own, stack.Dependency)
		if i > 0 && i < len(s.Stack) && isWorthNaming(s.Stack[i-1]) {
			called.add(s.Stack[i-1].Place(), s.Weight)
		}
	}
	if top := called.heaviest(); ratio(top.weight, weight(stacks)) >= most {
		return top.line
	}
	return stack.Place{}
}

// isWorthNaming is false for what the compiler calls, as for a select, unless the table knows it.
func isWorthNaming(frame stack.Frame) bool {
	pkg := stack.Package(frame.Func)
	if pkg != "runtime" {
		return pkg != "" && !strings.HasPrefix(pkg, "internal/")
	}
	return token.IsExported(strings.TrimPrefix(frame.Func, "runtime.")) ||
		frame.Meaning().Has(stack.GrowsSlice|stack.JoinsStrings)
}

// site is some parts with one culprit.
type site struct {
	Places
	parts parts
}

// byPlace divides parts among their culprits, the heaviest first. What is
// spread thinly after the first few is left out.
func (f *facts) byPlace(ps parts) (sites []site) {
	for len(ps) > 0 && len(sites) < mostPlaces {
		stacks := ps.weighted()
		culprit := f.ownCulprit(stacks).Func
		unowned := slices.DeleteFunc(slices.Clone(stacks), func(w tally.Weighted) bool {
			return f.hasOwn(w.Stack) || !f.inDependency(w.Stack)
		})
		switch {
		case culprit == "":
			culprit = f.locate(stacks).Culprit.Func
		case ratio(weight(unowned), weight(stacks)) > most: // a library's goroutines, which nothing leads back from
			culprit = f.locate(unowned).Culprit.Func
		}
		var here, rest parts
		for i, s := range stacks {
			if f.withoutMiddleware(s.Stack).Has(culprit) && (culprit != "main.main" ||
				s.Stack[f.innermost(s.Stack, stack.Own)].Func == culprit) {
				here = append(here, ps[i])
			} else {
				rest = append(rest, ps[i])
			}
		}
		if len(here) == 0 {
			break
		}
		sites, ps = append(sites, site{f.locate(here.weighted()), here}), rest
	}
	return sites
}

// weighSamples returns the program's stacks in a profile, which may be nil.
func weighSamples(p *profile.Profile) (stacks []tally.Weighted) {
	if p == nil {
		return nil
	}
	for _, s := range p.Samples {
		if s.Value > 0 && s.Stack.IsPrograms() {
			stacks = append(stacks, tally.Weighted{Stack: s.Stack.WithoutRuntimeRoot(), Weight: s.Value})
		}
	}
	return stacks
}

// shareUnder returns the part of the weight that is the culprit's.
func shareUnder(stacks []tally.Weighted, at Places) float64 {
	return ratio(weight(under(stacks, at.Culprit.Func)), weight(stacks))
}
