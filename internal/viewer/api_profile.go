package viewer

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

type profileKey struct {
	*subject
	session.ProfileQuery
	compared bool
}

func (one *subject) profileQuery(q *query) session.ProfileQuery {
	types := slices.Concat(profile.Types, []profile.Type{profile.Other}, one.perfTypes())
	return session.ProfileQuery{
		Type: oneOf(q, "type", q.Get("type"), types...), Measure: q.Get("measure"),
		Selection: session.Selection{
			Window: one.windowOf(q),
			Filter: filter.Names{Group: q.Get("group"), Task: q.Get("task"), Region: q.Get("region")},
		},
	}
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
	if older, ok := s.older[one.Recording]; ok && request.Window == (trace.Window{}) {
		return cached(ctx, s.answers, profileKey{one, request, true}, func() (*Flame, error) {
			return compared(ctx, compare.Pair{Old: older, New: one.Recording}, request)
		})
	}
	p, err := s.profile(ctx, one, request)
	if err != nil {
		return nil, err
	}
	f := flameOf(profile.Scaled{Profile: p, Factor: 1}, profile.Scaled{}, one.Modules())
	f.Measures = p.Measures()
	return f, nil
}

// compared has the basis of the whole recordings, whatever part of them the request chooses.
func compared(ctx context.Context, pair compare.Pair, request session.ProfileQuery) (*Flame, error) {
	c, _, err := pair.Compare(ctx, compare.Query{Type: request.Type, Top: 1, KeepProfiles: true})
	if err != nil {
		return nil, err
	}
	older, newer, err := c.Difference(request.Type)
	if err != nil {
		return nil, err
	}
	if request != (session.ProfileQuery{Type: request.Type}) {
		newer.Profile, err = pair.New.Profile(ctx, request)
		if err != nil {
			return nil, err
		}
		older.Profile, err = pair.Old.Profile(ctx, request)
		if err != nil && !session.IsNoMatch(err) {
			return nil, err
		}
	}
	f := flameOf(newer, older, pair.New.Modules())
	f.Basis, f.Measures = c.Basis.String(), newer.Measures()
	if older.Factor == 1 && newer.Factor == 1 {
		f.Basis = "in totals"
	}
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
