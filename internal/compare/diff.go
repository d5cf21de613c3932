package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// Diff is what changed between two inputs. docs/reference/diff.md documents its fields.
type Diff struct {
	Schema   int      `json:"schema"`
	Warnings []string `json:"warnings"`
	// Comparison is nil if an input holds several recordings. Then Recordings has one for each program.
	*Comparison
	Recordings []*Comparison `json:"recordings,omitempty"`
	// Lost names the recordings of the old input that were not compared.
	Lost []string `json:"-"`

	// written is the type of profile that WritePprof writes.
	written profile.Type
}

// Query chooses how two inputs are compared.
type Query struct {
	// Per, Task and Top are those of Options.
	Per  Per
	Task string
	Top  int
	// Type is the one profile whose functions to list, or "" for the usual ones.
	Type profile.Type
	// KeepProfiles is needed for WritePprof and Difference. Without it, memory does not grow with the pairs.
	KeepProfiles bool

	basis *Basis
}

// Sessions compares two inputs. A pair of recordings that fails is a warning, as long as another succeeds.
// It has warnings even if it fails, since they may say why.
func Sessions(ctx context.Context, before, after *session.Session, q Query) (_ *Diff, warnings []string, err error) {
	groups, lost, unpaired := Groups(before, after)
	d := &Diff{Schema: model.Schema, Warnings: []string{}, Lost: lost}
	d.warn(unpaired...)
	failure := fmt.Errorf("no recording in %s has the name of one in %s\nName one recording on each side",
		before.Name, after.Name)
	for i, results := range compareGroups(ctx, groups, q) {
		pair := groups[i].Pairs()[0]
		var compared []*Comparison
		for _, result := range results {
			d.warn(result.warnings...)
			switch {
			case result.err == nil:
				compared = append(compared, result.comparison)
			case len(groups) == 1 && len(results) == 1 || ctx.Err() != nil:
				return nil, d.Warnings, result.err
			default:
				failure = result.err
				d.Lost = append(d.Lost, pairName(pair.Old))
				d.warn("left out " + pairName(pair.New) + ": " + plaintext.Cause(failure))
			}
		}
		if len(compared) > 0 {
			d.Recordings = append(d.Recordings, pool(compared, q.Top))
			d.written = cmp.Or(q.Type, pair.loneType(), profile.CPU)
		}
	}
	if len(d.Recordings) == 0 {
		return nil, d.Warnings, failure
	}
	if areSingle(before, after) {
		d.Comparison, d.Recordings = d.Recordings[0], nil
	}
	return d, d.Warnings, nil
}

func (d *Diff) warn(warnings ...string) { d.Warnings = uniq.Append(d.Warnings, warnings...) }

// pairResult is what came of one pair.
type pairResult struct {
	comparison *Comparison
	warnings   []string
	err        error
}

// compareGroups works on a pair for each processor.
func compareGroups(ctx context.Context, groups []Group, q Query) [][]pairResult {
	if len(groups) > 1 || len(groups) == 1 && len(groups[0].Pairs()) > 1 {
		// Little outlives a pair, so the usual pace would collect several times for each.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	var working errgroup.Group
	working.SetLimit(runtime.GOMAXPROCS(0))
	results := make([][]pairResult, len(groups))
	for i, group := range groups {
		pairs, q := group.Pairs(), q
		if len(pairs) > 1 {
			q.Top = max(q.Top, functionsToPool)
		}
		results[i] = make([]pairResult, len(pairs))
		for j, pair := range pairs {
			working.Go(func() error {
				r := &results[i][j]
				r.comparison, r.warnings, r.err = pair.Compare(ctx, q)
				return nil
			})
			// The first of several chooses the basis for all.
			if j == 0 && len(pairs) > 1 && working.Wait() == nil && results[i][0].err == nil {
				q.basis = &results[i][0].comparison.Basis
			}
		}
	}
	_ = working.Wait() // none fails
	return results
}

// Each returns the comparison of each program, whether there is one or several.
func (d *Diff) Each() []*Comparison {
	if d.Comparison != nil {
		return []*Comparison{d.Comparison}
	}
	return d.Recordings
}

// WritePprof writes new minus old as one profile.
func (d *Diff) WritePprof(w io.Writer) error {
	var before, after []profile.Scaled
	basis := d.Each()[0].Basis
	for _, c := range d.Each() {
		if c.Basis.Per != basis.Per {
			return errors.New("the recordings are compared on different bases, which one profile cannot hold\n" +
				"Choose one with -per")
		}
		for _, pair := range c.Pairs() {
			was, is, err := pair.Difference(d.written)
			if err != nil {
				return err
			}
			was.Factor, is.Factor = was.Factor/float64(len(c.Pairs())), is.Factor/float64(len(c.Pairs()))
			before, after = append(before, was), append(after, is)
		}
	}
	return profile.WriteDifference(w, before, after, "goscope diff: new minus old, "+basis.String())
}
