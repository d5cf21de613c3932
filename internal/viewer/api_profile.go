package viewer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/stack"
)

// Flame is a profile by stacks of functions, from which the page makes its trees.
type Flame struct {
	Unit      string   `json:"unit"`
	Functions []string `json:"functions"`
	// Users says of each function whether it is the program's, as opposed to Go's.
	Users    []bool       `json:"users"`
	Stacks   []FlameStack `json:"stacks"`
	Warnings []string     `json:"warnings"`
	// Basis says how two profiles were made comparable.
	Basis string `json:"basis,omitempty"`

	functions map[string]int
	stacks    map[string]int
}

// FlameStack has indexes into Functions, outermost first.
type FlameStack struct {
	Calls []int   `json:"calls"`
	Value float64 `json:"value"`
	Older float64 `json:"older,omitempty"`
}

// mostStacks keeps a page quick. The smallest beyond it are added up as one.
const mostStacks = 20_000

func (f *Flame) function(name, file string) int {
	i, ok := f.functions[name]
	if !ok {
		i, f.functions[name] = len(f.Functions), len(f.Functions)
		f.Functions, f.Users = append(f.Functions, name), append(f.Users, stack.InModule(name, file))
	}
	return i
}

func (f *Flame) stack(s profile.Sample, showState bool) *FlameStack {
	var calls []int
	for _, frame := range slices.Backward(s.Stack) {
		calls = append(calls, f.function(frame.Func, frame.File))
	}
	if showState && s.State != "" {
		calls = append(calls, f.function("["+s.State+"]", ""))
	}
	key := fmt.Sprint(calls)
	i, ok := f.stacks[key]
	if !ok {
		i, f.stacks[key], f.Stacks = len(f.Stacks), len(f.Stacks), append(f.Stacks, FlameStack{Calls: calls})
	}
	return &f.Stacks[i]
}

// flameOf takes an older profile that may be empty.
func flameOf(newer, older profile.Scaled) *Flame {
	f := &Flame{
		Unit: newer.Measure.Unit, Functions: []string{}, Users: []bool{}, Stacks: []FlameStack{},
		Warnings: append([]string{}, newer.Warnings...), functions: map[string]int{}, stacks: map[string]int{},
	}
	showState := newer.Type == profile.Wall || newer.Type == profile.Critical
	for _, s := range newer.Samples {
		// A file of differences has what went away as negative values.
		if frames, value := f.stack(s, showState), float64(s.Value)*newer.Factor; value < 0 {
			frames.Older, f.Basis = frames.Older-value, "as the file has them"
		} else {
			frames.Value += value
		}
	}
	for i := 0; older.Profile != nil && i < len(older.Samples); i++ {
		f.stack(older.Samples[i], showState).Older += float64(older.Samples[i].Value) * older.Factor
	}
	slices.SortStableFunc(f.Stacks, func(a, b FlameStack) int { return cmp.Compare(b.Value+b.Older, a.Value+a.Older) })
	if len(f.Stacks) > mostStacks {
		rest := FlameStack{Calls: []int{f.function("[smaller stacks]", "")}}
		for _, s := range f.Stacks[mostStacks:] {
			rest.Value, rest.Older = rest.Value+s.Value, rest.Older+s.Older
		}
		f.Stacks = append(f.Stacks[:mostStacks], rest)
	}
	f.functions, f.stacks = nil, nil
	return f
}

type profileKey struct {
	*subject
	session.ProfileQuery
	compared bool
}

func (one *subject) profileQuery(q *query) session.ProfileQuery {
	types := slices.Concat(profile.Types, []profile.Type{profile.Other}, one.perfTypes())
	return session.ProfileQuery{Type: oneOf(q, "type", q.Get("type"), types...), Selection: session.Selection{
		Window: one.windowOf(q),
		Filter: filter.Names{Group: q.Get("group"), Task: q.Get("task"), Region: q.Get("region")},
	}}
}

func (s *Server) profile(ctx context.Context, one *subject, request session.ProfileQuery) (*profile.Profile, error) {
	return cached(ctx, s.answers, profileKey{one, request, false}, func() (*profile.Profile, error) {
		return one.Profile(ctx, request)
	})
}

func (s *Server) flame(ctx context.Context, one *subject, q *query) (*Flame, error) {
	request := one.profileQuery(q)
	if q.err != nil {
		return nil, q.err
	}
	if older, ok := s.older[one.Recording]; ok && request.Selection == (session.Selection{}) {
		return cached(ctx, s.answers, profileKey{one, request, true}, func() (*Flame, error) {
			return compared(ctx, compare.Pair{Old: older, New: one.Recording}, request.Type)
		})
	}
	p, err := s.profile(ctx, one, request)
	if err != nil {
		return nil, err
	}
	return flameOf(profile.Scaled{Profile: p, Factor: 1}, profile.Scaled{}), nil
}

func compared(ctx context.Context, pair compare.Pair, t profile.Type) (*Flame, error) {
	c, _, err := pair.Compare(ctx, compare.Query{Type: t, Top: 1, KeepProfiles: true})
	if err != nil {
		return nil, err
	}
	older, newer, err := c.Difference(t)
	if err != nil {
		return nil, err
	}
	f := flameOf(newer, older)
	f.Basis = c.Basis.String()
	return f, nil
}

// Listing is a function's source with a profile's values.
type Listing struct {
	File       string        `json:"file"`
	HasSource  bool          `json:"has_source"`
	NotInlined string        `json:"not_inlined,omitempty"`
	Lines      []ListingLine `json:"lines"`
}

// ListingLine is a line of a Listing.
type ListingLine struct {
	Number int64    `json:"number"`
	Flat   int64    `json:"flat"`
	Cum    int64    `json:"cum"`
	Text   string   `json:"text"`
	Notes  []string `json:"notes,omitempty"`
}

// source takes a function of a profile, and never a path. Only that function's lines are served.
func (s *Server) source(ctx context.Context, one *subject, q *query) (*Listing, error) {
	request := one.profileQuery(q)
	pattern, err := regexp.Compile("^" + regexp.QuoteMeta(q.Get("func")) + "$")
	q.need("func")
	if err != nil {
		q.failf("func is not valid text")
	}
	if q.err != nil {
		return nil, q.err
	}
	p, err := s.profile(ctx, one, request)
	if err != nil {
		return nil, err
	}
	functions, _ := p.Functions(pattern, 1)
	if len(functions) == 0 {
		return nil, fmt.Errorf("the function %q: %w", q.Get("func"), timeline.ErrNotFound)
	}
	// Not the request's context: the compiler keeps its failures.
	listings, _ := one.Source(s.ctx, p.Type, functions, true)
	listed := listings[0]
	out := &Listing{File: listed.File, HasSource: listed.HasSource, NotInlined: listed.NotInlined}
	for _, line := range listed.Source {
		out.Lines = append(out.Lines, ListingLine{line.Number, line.Flat, line.Cum, line.Text, line.Escapes})
	}
	return out, nil
}
