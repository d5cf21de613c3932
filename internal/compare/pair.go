package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/verdict"
)

// Pair is two recordings of one program.
type Pair struct{ Old, New *session.Recording }

// Group is the recordings of one program on each side.
type Group struct{ Old, New []*session.Recording }

// Pairs has every recording, and those of the side with fewer again. The first len(g.New) have each new one once.
func (g Group) Pairs() (pairs []Pair) {
	for i := range max(len(g.Old), len(g.New)) {
		pairs = append(pairs, Pair{g.Old[i%len(g.Old)], g.New[i%len(g.New)]})
	}
	return pairs
}

// Groups matches two single recordings, or else those of one name.
// It warns of those that are left over, and names the old ones among them.
func Groups(before, after *session.Session) (groups []Group, lost, warnings []string) {
	if areSingle(before, after) {
		return []Group{{before.Recordings, after.Recordings}}, nil, nil
	}
	const unmatched = "left out %s: the %s input has no %s to match it"
	olds, news := byPairName(before), byPairName(after)
	for _, r := range before.Recordings {
		switch name := pairName(r); {
		case news[name] == nil:
			warnings, lost = append(warnings, fmt.Sprintf(unmatched, r.Name, "new", name)), append(lost, name)
		case r == olds[name][0]:
			groups = append(groups, Group{olds[name], news[name]})
		}
	}
	for _, r := range after.Recordings {
		if olds[pairName(r)] == nil {
			warnings = append(warnings, fmt.Sprintf(unmatched, r.Name, "old", pairName(r)))
		}
	}
	return groups, lost, warnings
}

func byPairName(s *session.Session) map[string][]*session.Recording {
	named := map[string][]*session.Recording{}
	for _, r := range s.Recordings {
		named[pairName(r)] = append(named[pairName(r)], r)
	}
	return named
}

func areSingle(before, after *session.Session) bool {
	return len(before.Recordings) == 1 && len(after.Recordings) == 1
}

// pairName is the service, which for tests is the package, or else the folder's own name.
func pairName(r *session.Recording) string {
	if r.Manifest != nil && r.Manifest.Service != "" {
		return r.Manifest.Service
	}
	return filepath.Base(r.Name)
}

func (p Pair) loneType() profile.Type { return cmp.Or(p.Old.LoneType(), p.New.LoneType()) }

// Compare reads both recordings at once. It has warnings even if it fails.
func (p Pair) Compare(ctx context.Context, q Query) (c *Comparison, warnings []string, err error) {
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	opts := Options{
		Per: q.Per, Task: q.Task, Top: q.Top, Types: p.listedTypes(q.Type),
		NeedsProfiles: q.Type != "" || q.KeepProfiles, basis: q.basis,
	}
	var before loaded
	var loading sync.WaitGroup
	loading.Go(func() { before = load(ctx, p.Old, opts.Types, q.Type) })
	after := load(ctx, p.New, opts.Types, q.Type)
	loading.Wait()
	warnings = slices.Concat(before.warnings, after.warnings)
	if err := cmp.Or(before.err, after.err); err != nil {
		return nil, warnings, err
	}
	c, err = Of(before.input, after.input, opts)
	if err == nil && !q.KeepProfiles {
		c.old, c.new = nil, nil
	}
	return c, warnings, err
}

// listedTypes are the profiles whose functions are compared.
func (p Pair) listedTypes(asked profile.Type) []profile.Type {
	switch lone := p.loneType(); {
	case asked != "":
		return []profile.Type{asked}
	case lone == profile.Heap || lone == profile.Allocs:
		return []profile.Type{profile.Allocs, profile.Heap}
	case lone != "":
		return []profile.Type{lone}
	case p.Old.HasTrace() && p.New.HasTrace():
		return []profile.Type{profile.CPU, profile.Allocs, profile.Retained, profile.Wall}
	}
	return []profile.Type{profile.CPU, profile.Allocs, profile.Retained, profile.Block, profile.Mutex}
}

// loaded is one side of a pair.
type loaded struct {
	input    *Input
	warnings []string
	err      error
}

// The overall figures and the gates need these profiles, whatever is listed.
var neededTypes = []profile.Type{profile.CPU, profile.Allocs, profile.Heap, profile.Goroutine, profile.Block}

// load fails for a missing profile only if that is the one which was asked for.
func load(ctx context.Context, r *session.Recording, listed []profile.Type, asked profile.Type) (side loaded) {
	report, err := r.Report(ctx, session.DefaultReport())
	if err != nil {
		return loaded{err: fmt.Errorf("%s: %w", r.Name, err)}
	}
	// The report has read these already.
	profiles := map[profile.Type]*profile.Profile{
		profile.CPU: report.Whole.CPU, profile.Allocs: report.Whole.Allocated, profile.Heap: report.Whole.InUse,
	}
	maps.DeleteFunc(profiles, func(_ profile.Type, p *profile.Profile) bool { return p == nil })
	warnings := report.Warnings
	types := slices.Concat(neededTypes, listed)
	slices.Sort(types)
	for _, t := range slices.Compact(types) {
		if profiles[t] != nil || side.err != nil {
			continue
		}
		p, err := r.Profile(ctx, session.ProfileQuery{Type: t})
		// Other errors are no news: a profile may well be missing, and the report has warned of damaged files.
		switch {
		case err == nil:
			profiles[t] = p
		case t == asked || ctx.Err() != nil:
			side.err = fmt.Errorf("%s: %w", r.Name, err)
		case t == profile.Wall && report.Summary != nil:
			warnings = append(warnings, "left out the wall profile: "+plaintext.Cause(err))
		}
	}
	if wall := profiles[profile.Wall]; wall != nil {
		warnings = append(warnings, wall.Warnings...)
	}
	for _, warning := range warnings {
		side.warnings = append(side.warnings, r.Name+": "+warning)
	}
	side.input = &Input{
		Path: r.Name, LoneType: r.LoneType(), Findings: report.Findings, Trace: report.Summary, Digest: *report.Digest,
		Profiles: profiles, Manifest: *cmp.Or(r.Manifest, new(recording.Manifest)),
		IsServer: report.Answer != nil && report.Answer.Subject == verdict.OfRequests,
	}
	return side
}
