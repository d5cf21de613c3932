package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/recording"
)

// differ reads the inputs of 'goscope diff' and compares them.
type differ struct {
	*app
	diffRequest
	comparisons []*compare.Comparison
	warnings    []string
	// loneType is that of an input that is a single profile or dump.
	loneType profile.Type
	// many says that an input holds several recordings.
	many bool
	// lost names those of the old input that were not compared.
	lost []string
}

func (d *differ) warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.warnings, text) {
		d.warn(text)
		d.warnings = append(d.warnings, text)
	}
}

func (d *differ) compareInputs(ctx context.Context) error {
	var sides [2][]*recording.Recording
	for i, name := range d.inputs {
		in, err := recording.Open(name, d.stdin)
		if err != nil {
			return err
		}
		defer in.Close()
		sides[i] = in.Recordings
	}
	pairs := d.pair(sides[0], sides[1])
	failure := fmt.Errorf("no recording in %s has the name of one in %s\nName one recording on each side", d.inputs[0], d.inputs[1])
	for _, pair := range pairs {
		c, err := d.comparePair(ctx, pair[0], pair[1])
		switch {
		case err == nil:
			d.comparisons = append(d.comparisons, c)
		case len(pairs) == 1 || ctx.Err() != nil:
			return err
		default:
			d.lost, failure = append(d.lost, pairName(pair[0])), err
			d.warnf("left out %s: %s", pairName(pair[1]), causeOf(err))
		}
	}
	if len(d.comparisons) == 0 {
		return failure
	}
	return nil
}

// pairName is the service, which for tests is the package, or else the folder's own name.
func pairName(r *recording.Recording) string {
	if r.Manifest != nil && r.Manifest.Service != "" {
		return r.Manifest.Service
	}
	return filepath.Base(r.Name)
}

// pair matches two lone recordings, or else those of one name in the order of their folders.
func (d *differ) pair(olds, news []*recording.Recording) (pairs [][2]*recording.Recording) {
	if d.many = len(olds) > 1 || len(news) > 1; !d.many {
		return [][2]*recording.Recording{{olds[0], news[0]}}
	}
	news = slices.Clone(news)
	for _, old := range olds {
		i := slices.IndexFunc(news, func(r *recording.Recording) bool { return pairName(r) == pairName(old) })
		if i < 0 {
			d.warnf("left out %s: the new input has no %s to match it", old.Name, pairName(old))
			d.lost = append(d.lost, pairName(old))
			continue
		}
		pairs, news = append(pairs, [2]*recording.Recording{old, news[i]}), slices.Delete(news, i, i+1)
	}
	for _, r := range news {
		d.warnf("left out %s: the old input has no %s to match it", r.Name, pairName(r))
	}
	return pairs
}

func (d *differ) comparePair(ctx context.Context, older, newer *recording.Recording) (*compare.Comparison, error) {
	d.loneType = cmp.Or(older.LoneType(), newer.LoneType())
	opts := d.opts
	opts.Types = d.listedTypes(older.HasTrace() && newer.HasTrace())
	// The overall figures need these, whatever is listed.
	types := slices.Concat(opts.Types, []profile.Type{profile.CPU, profile.Allocs, profile.Heap, profile.Goroutine})
	slices.Sort(types)
	var sides [2]*compare.Input
	for i, r := range []*recording.Recording{older, newer} {
		var err error
		if sides[i], err = d.load(ctx, r, slices.Compact(slices.Clone(types))); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		}
	}
	return compare.Of(sides[0], sides[1], opts)
}

// listedTypes are the profiles whose functions are compared.
func (d *differ) listedTypes(haveTraces bool) []profile.Type {
	switch {
	case d.typ != "":
		return []profile.Type{d.typ}
	case d.loneType == profile.Heap || d.loneType == profile.Allocs:
		return []profile.Type{profile.Allocs, profile.Heap}
	case d.loneType != "":
		return []profile.Type{d.loneType}
	case haveTraces:
		return []profile.Type{profile.CPU, profile.Allocs, profile.Wall}
	}
	return []profile.Type{profile.CPU, profile.Allocs, profile.Block, profile.Mutex}
}

func (d *differ) load(ctx context.Context, r *recording.Recording, types []profile.Type) (*compare.Input, error) {
	one, warnings, err := d.reportOn(ctx, r, selection{input: r.Name}, 0, defaultAnalysis())
	if err != nil {
		return nil, err
	}
	for _, warning := range slices.Concat(r.Warnings, warnings) {
		d.warnf("%s: %s", r.Name, warning)
	}
	in := &compare.Input{
		Path: r.Name, LoneType: r.LoneType(), Findings: one.Findings, Trace: one.Summary, Digest: *one.Digest,
		Profiles: map[profile.Type]*profile.Profile{},
	}
	if r.Manifest != nil {
		in.Manifest = *r.Manifest
	}
	for _, t := range types {
		p, err := d.loadProfile(ctx, r, profileRequest{typ: t})
		// Other errors are no news: a profile may well be missing, and reportOn has warned of damaged files.
		switch {
		case err == nil:
			in.Profiles[t] = p
		case t == d.typ || ctx.Err() != nil:
			return nil, err
		case t == profile.Wall && one.Summary != nil:
			d.warnf("%s: left out the wall profile: %s", r.Name, causeOf(err))
		}
	}
	if wall := in.Profiles[profile.Wall]; wall != nil {
		for _, warning := range wall.Warnings {
			d.warnf("%s: %s", r.Name, warning)
		}
	}
	return in, nil
}
