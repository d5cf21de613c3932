package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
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
	for i, result := range d.compareAll(ctx, pairs) {
		pair := pairs[i]
		for _, warning := range result.warnings {
			d.warnf("%s", warning)
		}
		switch err := result.err; {
		case err == nil:
			d.comparisons = append(d.comparisons, result.comparison)
			d.loneType = loneTypeOf(pair[0], pair[1])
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
	d.many = len(olds) > 1 || len(news) > 1
	if !d.many {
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

// compared is what came of one pair.
type compared struct {
	comparison *compare.Comparison
	warnings   []string
	err        error
}

// compareAll works on a pair for each processor.
func (d *differ) compareAll(ctx context.Context, pairs [][2]*recording.Recording) []compared {
	a := d.app
	if len(pairs) > 1 {
		a = quiet // their progress bars would share a line
		// Little outlives a pair, so the usual pace would collect several times for each.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	results, turns := make([]compared, len(pairs)), make(chan struct{}, runtime.GOMAXPROCS(0))
	var working sync.WaitGroup
	for i, pair := range pairs {
		turns <- struct{}{}
		working.Go(func() {
			results[i] = a.comparePair(ctx, d.diffRequest, pair[0], pair[1])
			if c := results[i].comparison; c != nil && d.output == "" {
				c.DropInputs()
			}
			<-turns
		})
	}
	working.Wait()
	return results
}

func loneTypeOf(older, newer *recording.Recording) profile.Type {
	return cmp.Or(older.LoneType(), newer.LoneType())
}

func (a *app) comparePair(ctx context.Context, req diffRequest, older, newer *recording.Recording) (result compared) {
	if ctx.Err() != nil {
		return compared{err: ctx.Err()}
	}
	req.opts.Types = listedTypes(req.typ, loneTypeOf(older, newer), older.HasTrace() && newer.HasTrace())
	var before, after diffSide
	var loading sync.WaitGroup
	loading.Go(func() { before = quiet.loadSide(ctx, req, older) })
	after = a.loadSide(ctx, req, newer)
	loading.Wait()
	result.warnings = slices.Concat(before.warnings, after.warnings)
	result.err = cmp.Or(before.err, after.err)
	if result.err == nil {
		result.comparison, result.err = compare.Of(before.input, after.input, req.opts)
	}
	return result
}

// listedTypes are the profiles whose functions are compared.
func listedTypes(asked, lone profile.Type, haveTraces bool) []profile.Type {
	switch {
	case asked != "":
		return []profile.Type{asked}
	case lone == profile.Heap || lone == profile.Allocs:
		return []profile.Type{profile.Allocs, profile.Heap}
	case lone != "":
		return []profile.Type{lone}
	case haveTraces:
		return []profile.Type{profile.CPU, profile.Allocs, profile.Wall}
	}
	return []profile.Type{profile.CPU, profile.Allocs, profile.Block, profile.Mutex}
}
