package dump

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
)

// grouper makes one dump, by adding up the goroutines that are alike.
type grouper struct {
	byKey  map[string]*Group
	groups []*Group
	key    []byte
	ids    map[uint64]bool

	cause             string
	tests             []Test
	isCounted, leaked bool

	// total counts the goroutines, stated is how many the text says that it has, and damaged have lost frames.
	total, stated, damaged int64
	// cut says how it shows that goroutines are missing, and endsEarly that the last one breaks off.
	cut                    string
	hasCreators, endsEarly bool
}

func (gs *grouper) add(g *Group, labels string) *Group {
	gs.key = append(gs.key[:0], g.State...)
	for _, f := range append(g.Stack, g.CreatedBy) {
		gs.key = strconv.AppendInt(append(append(append(gs.key, 0), f.Func...), f.File...), f.Line, 10)
	}
	known := gs.byKey[string(gs.key)]
	if known == nil {
		if gs.byKey == nil {
			gs.byKey, gs.ids = map[string]*Group{}, map[uint64]bool{}
		}
		known = &Group{
			State: g.State, Stack: slices.Clone(g.Stack), CreatedBy: g.CreatedBy, byLabels: map[string]int64{},
		}
		gs.byKey[string(gs.key)], gs.groups = known, append(gs.groups, known)
	}
	gs.total += g.Count
	known.Count += g.Count
	known.byLabels[labels] += g.Count
	known.Truncated = known.Truncated || g.Truncated
	return known
}

func (gs *grouper) addGoroutine(t *traceback) {
	t.Count = 1
	g, one := gs.add(&t.Group, t.labels), t.Goroutine
	one.Receivers = slices.Clone(one.Receivers)
	g.Each, gs.ids[one.ID] = append(g.Each, one), true
	gs.hasCreators = gs.hasCreators || t.CreatedBy.Func != ""
	if t.lost > 0 {
		gs.damaged++
	}
}

func (gs *grouper) dump() *Dump {
	rank := map[*Group]int{}
	for i, g := range gs.groups {
		// The runtime prints the goroutine that crashed first. SIGQUIT hits any.
		if i == 0 && gs.cause != "" && !strings.HasPrefix(gs.cause, "SIGQUIT") {
			rank[g] = -1
		} else if g.IsRuntimes() {
			rank[g] = 1
		}
	}
	slices.SortStableFunc(gs.groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(b.Count, a.Count))
	})
	d := &Dump{Groups: gs.groups, Goroutines: gs.total, Cause: gs.cause, Tests: gs.tests, Type: profile.Goroutine}
	if gs.leaked {
		d.Type = profile.Leak
	}
	gs.warn(d)
	return d
}

func (gs *grouper) warn(d *Dump) {
	if gs.endsEarly {
		gs.cut, gs.damaged = cmp.Or(gs.cut, "its last goroutine breaks off"), gs.damaged-1
	}
	switch {
	case gs.total < gs.stated:
		d.Warnings = []string{fmt.Sprintf("the goroutine dump is cut short: it has only %s of its %s",
			units.Count(gs.total), units.Plural(gs.stated, "goroutine"))}
	case gs.cut != "":
		d.Warnings = []string{fmt.Sprintf("the goroutine dump is cut short: %s, so it has only %s",
			gs.cut, units.Plural(gs.total, "goroutine"))}
	}
	d.Cut = len(d.Warnings) > 0
	if gs.damaged > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("lines of the goroutine dump are cut or missing, "+
			"so frames are lost or incomplete in %s", units.Plural(gs.damaged, "goroutine")))
	}
}
