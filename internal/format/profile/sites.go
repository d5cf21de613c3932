package profile

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// Site is a line's part of a profile.
type Site struct {
	stack.Frame
	Value, Count int64
	// Kind is the name that most of the value has.
	Kind string
	// InlinedInto is the caller whose code holds the line in the site's largest sample, if any.
	InlinedInto stack.Frame

	largest int64
}

// Sites adds up samples at the lines responsible for them, largest first. kindOf
// names a stack's kind, given the index of that line; if not ok, the sample is left out.
func (p *Profile) Sites(kindOf func(frames stack.Stack, responsible int) (kind string, ok bool)) []Site {
	type kindAt struct {
		site *Site
		kind string
	}
	sites, kinds := map[stack.Frame]*Site{}, map[kindAt]int64{}
	for _, s := range p.Samples {
		at := 0
		if s.Stack[0].File != "" {
			at = max(0, s.Stack.Responsible())
		}
		// With none of the user's code on the stack, the allocating function says more than the goroutine's.
		if f := s.Stack[at]; (p.Type == Heap || p.Type == Allocs) && !stack.InModule(f.Func, f.File) {
			at = 0
		}
		kind, ok := kindOf(s.Stack, at)
		if !ok {
			continue
		}
		line := s.Stack[at]
		line.PC = 0
		site := sites[line]
		if site == nil {
			site = &Site{Frame: line, Kind: kind}
			sites[line] = site
		}
		if s.Value > site.largest {
			site.largest, site.InlinedInto = s.Value, stack.Frame{}
			if at == 0 && s.InnermostWasInlined() {
				site.InlinedInto = s.Stack[len(framesAt(s.original.Location[0]))-1]
			}
		}
		site.Value += s.Value
		site.Count += s.Count
		kinds[kindAt{site, kind}] += s.Value
	}
	for k, value := range kinds {
		leader := kindAt{k.site, k.site.Kind}
		if cmp.Or(largerFirst(value, kinds[leader]), cmp.Compare(k.kind, leader.kind)) < 0 {
			k.site.Kind = k.kind
		}
	}
	list := make([]Site, 0, len(sites))
	for _, site := range sites {
		list = append(list, *site)
	}
	slices.SortFunc(list, func(a, b Site) int {
		if order := largerFirst(a.Value, b.Value); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Func, b.Func), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return list
}

// ByCount returns sites by falling count.
func ByCount(sites []Site) []Site {
	return slices.SortedStableFunc(slices.Values(sites), func(a, b Site) int { return largerFirst(a.Count, b.Count) })
}
