package bench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

const (
	// Most kernels take no more samples than this. In so long, they tell which of two halves has grown by a fifth.
	cpuHz, toExplain = 250, 5 * time.Second
	// toView is enough where nothing has changed.
	toView = 500 * time.Millisecond
)

// explain records the benchmarks that have changed, or else all of them, on both sides.
// A recording that fails is a warning, since the timed results stand without it.
func (c *comparer) explain(ctx context.Context, folder recording.Folder) error {
	chosen, length := slices.DeleteFunc(slices.Clone(c.report.Results), func(r *Result) bool {
		return !r.HasChanged()
	}), toExplain
	if len(chosen) == 0 {
		chosen, length = c.report.Results, toView
	}
	var packages []string
	for _, r := range chosen {
		packages = uniq.Append(packages, r.Package)
	}
	roots := Recordings{filepath.Join(folder.Path, "old"), filepath.Join(folder.Path, "new")}
	for _, importPath := range packages {
		dirs := roots
		if len(packages) > 1 {
			name := strings.ReplaceAll(importPath, "/", "_")
			dirs = Recordings{filepath.Join(roots.Old, name), filepath.Join(roots.New, name)}
		}
		results := slices.DeleteFunc(slices.Clone(chosen), func(r *Result) bool { return r.Package != importPath })
		err := c.explainPackage(ctx, results, dirs, length)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			c.report.Warnings = append(c.report.Warnings,
				plaintext.Clean("nothing says why, in "+importPath+": "+plaintext.Cause(err)))
		default:
			c.report.Recordings = &roots
		}
	}
	return nil
}

func (c *comparer) explainPackage(ctx context.Context, results []*Result, dirs Recordings, length time.Duration) error {
	var sides []*session.Session
	for _, side := range [][2]string{{c.base.Dir, dirs.Old}, {".", dirs.New}} {
		err := c.Progress.While("recording "+results[0].Package, func() error {
			return cmp.Or(ctx.Err(), c.record(results, side[0], side[1], length))
		})
		if err != nil {
			return err
		}
		s, err := session.Open(side[1], nil, c.Progress)
		if err != nil {
			return err
		}
		defer s.Close()
		sides = append(sides, s)
	}
	d, _, err := compare.Sessions(ctx, sides[0], sides[1], compare.Query{Top: math.MaxInt})
	if err != nil {
		return err
	}
	for _, r := range results {
		if i := slices.IndexFunc(d.Benchmarks, func(b compare.Benchmark) bool { return b.Name == r.Name }); i >= 0 {
			r.Functions = c.functionsOf(r, d.Benchmarks[i])
		}
		// Where the time has not changed, a finding has only crossed its threshold by chance.
		if d.Findings != nil && r.HasChanged() {
			isOthers := func(f verdict.Finding) bool {
				// A hot spot comes and goes with the other functions' shares, and the machine is
				// not the change's doing.
				return f.ID == verdict.CPUHotspot || f.ID == verdict.CPUStarved ||
					f.Task != r.Name && (f.Task != "" || len(results) > 1)
			}
			r.Came = slices.DeleteFunc(slices.Clone(d.Findings.Came), isOthers)
			r.Went = slices.DeleteFunc(slices.Clone(d.Findings.Went), isOthers)
		}
	}
	return nil
}

// record runs benchmarks of one package as 'goscope test' does, without the profilers that would slow them most.
func (c *comparer) record(results []*Result, source, dir string, length time.Duration) error {
	var patterns []string
	for _, r := range results {
		patterns = append(patterns, lab.Exactly(r.Name))
	}
	flags, _, _ := goflags.Leading([]string{"-C", source, "-vet=off"}) // which are well formed
	command, err := goflags.ParseTest(flags, []string{
		results[0].Package, "-run=^$", "-bench=" + strings.Join(patterns, "|"), "-benchtime=" + length.String(),
		"-count=1", "-timeout=0",
	})
	if err != nil {
		return err
	}
	var output bytes.Buffer
	ended, err := capture.Test(capture.Options{
		Streams: capture.Streams{Stdout: &output, Stderr: &output},
		Command: command, Dir: dir, Limits: capture.Limits{MaxBytes: 2 << 30},
		Profiling: capture.Profiling{
			Profilers: []recording.FileKind{recording.KindTrace, recording.KindCPU, recording.KindHeap},
			Rates:     recording.Rates{CPUHz: cpuHz, MemBytes: plan.DefaultRates.MemBytes},
		},
		Warn:      func(text string) { c.report.Warnings = uniq.Append(c.report.Warnings, text) },
		SlowBuild: func() {},
	})
	if err == nil && ended.Status != 0 {
		err = fmt.Errorf("go test ended with status %d", ended.Status)
	}
	if err != nil {
		return lab.Quoting(err, output.Bytes())
	}
	return nil
}

// functionsOf takes each function's share from the recordings, and the whole from the timed runs.
func (c *comparer) functionsOf(r *Result, recorded compare.Benchmark) []Function {
	const most = 10
	functions := []Function{}
	for _, f := range recorded.Functions {
		functions = append(functions, Function{
			Place: stack.Place{Func: f.Func, File: c.base.Original(f.File), Line: f.Line},
			Old:   f.Old / recorded.Time.Old * r.Wall.Baseline, New: f.New / recorded.Time.New * r.Wall.Treated,
		})
	}
	slices.SortStableFunc(functions, func(a, b Function) int {
		return cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old))
	})
	return functions[:min(most, len(functions))]
}
