package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/lab/harness"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// Listed is a benchmark that go test -bench would time. One with an error and no name stands for its whole package.
type Listed struct {
	overhead.Workload
	Err error
}

// Benchmarks is List in the user's own folder, where one that fails is an error.
func (l *Lab) Benchmarks(
	ctx context.Context, toolchain, pattern string, packages []string,
) (found []overhead.Workload, _ error) {
	listed, err := l.list(ctx, site{name: toolchain}, pattern, packages)
	for _, one := range listed {
		found, err = append(found, one.Workload), cmp.Or(err, one.Err)
	}
	if err == nil && len(found) == 0 {
		err = NoBenchmark(pattern, packages)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// NoBenchmark is the error for a pattern that matches none.
func NoBenchmark(pattern string, packages []string) error {
	return fmt.Errorf("no benchmark in %s matches %q: -bench . runs them all",
		cmp.Or(strings.Join(packages, " "), "."), pattern)
}

// List finds benchmarks by running each for one iteration. The folder is "" for the user's own.
func (l *Lab) List(ctx context.Context, dir, pattern string, packages []string) ([]Listed, error) {
	return l.list(ctx, site{dir: dir}, pattern, packages)
}

func (l *Lab) list(ctx context.Context, at site, pattern string, packages []string) (all []Listed, _ error) {
	t, err := l.toolchain(ctx, at)
	if err != nil {
		return nil, err
	}
	listed, err := l.listPackages(ctx, t, packages)
	if err != nil {
		return nil, err
	}
	for _, p := range listed {
		if p.hasBenchmarks() {
			all = append(all, l.listPackage(ctx, at, pattern, p.ImportPath)...)
		}
	}
	return all, ctx.Err()
}

// listPackage begins again without each benchmark that fails, since that ends the process.
func (l *Lab) listPackage(ctx context.Context, at site, pattern, importPath string) (listed []Listed) {
	named := func(name string, err error) Listed {
		return Listed{overhead.Workload{Name: name, Package: importPath}, err}
	}
	p, err := l.program(ctx, at, overhead.Workload{Package: importPath})
	if err != nil {
		return []Listed{named("", err)}
	}
	var skipped []string
	for {
		names, open, err := l.runOnce(ctx, p, pattern, skipped)
		if err == nil {
			for _, name := range names {
				listed = append(listed, named(name, nil))
			}
			return listed
		}
		err = fmt.Errorf("the benchmarks of %s: %w", importPath, err)
		if open == "" || slices.Contains(skipped, Exactly(open)) {
			return []Listed{named("", err)}
		}
		listed, skipped = append(listed, named(open, err)), append(skipped, Exactly(open))
	}
}

// runOnce returns the benchmarks that have no others in them, and the innermost one that was under way at the end.
func (l *Lab) runOnce(ctx context.Context, p program, pattern string, skipped []string) ([]string, string, error) {
	dir, err := os.MkdirTemp(l.dir, "list")
	if err != nil {
		return nil, "", err
	}
	cmd := p.command(harness.Config{Dir: dir, Listing: true})
	cmd.Args = append(cmd.Args, benchmarkFlags(pattern, 1)...)
	cmd.Args = append(cmd.Args, "-test.skip="+strings.Join(skipped, "|"))
	_, err = run(ctx, cmd)
	events, _ := os.ReadFile(filepath.Join(dir, harness.BenchmarksFile)) // it is not there if none ran
	var names []string
	open := []string{""}
	for event := range strings.FieldsSeq(string(events)) { // package testing replaces spaces in names
		switch kind, name := event[:1], event[1:]; kind {
		case harness.Entered:
			open = append(open, name)
		case harness.Left:
			open = open[:max(1, len(open)-1)]
		case harness.Timed:
			names = append(names, name)
		}
	}
	return names, open[len(open)-1], err
}
