// Package lab builds workloads and measures them, with profilers and without, or at two revisions.
// docs/internals/overhead-method.md describes the method.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// Workloads are the names of the built-in workloads, in the order to show them.
var Workloads = []string{"sql", "http", "json", "json-big", "chan", "mutex", "cgo", "service"}

// Options are what a lab needs beyond a comparison.
type Options struct {
	// DSN is the sql workload's database. Without one, the lab starts a throwaway cluster.
	DSN string
	// Dir is where the user's packages are looked up. The default is the working directory.
	Dir string
	// AlignsCode starts each function of a benchmark at a cache line. Otherwise a change
	// that only moves a loop in memory can make it some percent faster or slower.
	AlignsCode bool
}

// Lab holds what comparisons share. It measures one thing at a time, and is not for concurrent use.
type Lab struct {
	options    Options
	dir        string
	janitor    *janitor
	toolchains map[site]toolchain
	programs   map[programKey]program
	latest     map[overhead.Comparison]reports // by pilotKey
	pacing     map[overhead.Comparison]pacingHistory
	cluster    *cluster
}

// New makes a lab, which must be closed.
func New(opts Options) (*Lab, error) {
	if errUnsupported != nil {
		return nil, errUnsupported
	}
	dir, err := os.MkdirTemp("", "goscope-overhead-")
	if err != nil {
		return nil, fmt.Errorf("%w\nset TMPDIR to a folder that you can write to", err)
	}
	l := &Lab{
		options:    opts,
		toolchains: map[site]toolchain{},
		programs:   map[programKey]program{},
		latest:     map[overhead.Comparison]reports{},
		pacing:     map[overhead.Comparison]pacingHistory{},
	}
	l.dir, err = filepath.Abs(dir)
	if err == nil {
		// A compiler that is being killed may still write a file, hence the second try.
		const remove = `read _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }`
		l.janitor, err = startJanitor(exec.Command(shell, "-c", remove, l.dir))
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return l, nil
}

// Close removes the builds and the throwaway cluster.
func (l *Lab) Close() error {
	var err error
	if l.cluster != nil {
		err = l.cluster.close()
	}
	if l.janitor.finish() != nil {
		err = errors.Join(err, fmt.Errorf("could not remove %s: remove it by hand", l.dir))
	}
	return err
}

// Missing says what a comparison's workload lacks on this machine and what to do about it, or "".
func (l *Lab) Missing(ctx context.Context, c overhead.Comparison) string {
	switch {
	case c.Workload.Package != "":
	case c.Workload.Name == "sql" && l.options.DSN == "":
		if postgresBinaries() == "" {
			return "PostgreSQL's server is not installed: install it, or name a database with -dsn"
		}
	case c.Workload.Name == "cgo":
		// A toolchain that fails is for Prepare to report.
		if t, err := l.toolchain(ctx, site{name: c.Toolchain}); err == nil && !t.hasCgo() {
			return "there is no C compiler, or cgo is off: install gcc or clang, and leave CGO_ENABLED unset"
		}
	}
	return ""
}

// Prepare builds and starts what a comparison needs. It does nothing twice.
func (l *Lab) Prepare(ctx context.Context, c overhead.Comparison) error {
	if err := validate(c); err != nil {
		return err
	}
	if missing := l.Missing(ctx, c); missing != "" {
		return errors.New(missing)
	}
	if _, err := l.programsOf(ctx, c); err != nil {
		return err
	}
	if needsDatabase(c.Workload) && l.options.DSN == "" && l.cluster == nil {
		cluster, err := startCluster(ctx)
		if err != nil {
			return err
		}
		l.cluster = cluster
	}
	return l.pilot(ctx, c)
}

// Pair measures two fresh processes, each under load for about that long.
func (l *Lab) Pair(ctx context.Context, c overhead.Comparison, load time.Duration) (overhead.Pair, error) {
	if err := l.Prepare(ctx, c); err != nil {
		return overhead.Pair{}, err
	}
	both := l.configs(c, load)
	if c.Base != "" { // what a benchmark does once, or more of as it goes on, must weigh the same on both sides
		fewer := min(both[baseline].Iterations, both[treated].Iterations)
		both[baseline].Iterations, both[treated].Iterations = fewer, fewer
	}
	r, err := l.measure(ctx, c, both, unobserved)
	if err != nil {
		return overhead.Pair{}, err
	}
	l.latest[pilotKey(c)] = r
	if c.GC.EqualPacing {
		l.pacing[c] = l.pacing[c].with(both, r)
	}
	return overhead.Pair{Baseline: runOf(r[baseline]), Treated: runOf(r[treated])}, nil
}

func needsDatabase(w overhead.Workload) bool { return w.Package == "" && w.Name == "sql" }

func validate(c overhead.Comparison) error {
	switch w := c.Workload; {
	case w.Package == "" && !slices.Contains(Workloads, w.Name):
		return fmt.Errorf("there is no workload %q: choose from %s", w.Name, strings.Join(Workloads, ", "))
	case w.Package != "" && c.Concurrency > 1:
		return fmt.Errorf("%s sets its own concurrency: leave out -concurrency, and use b.RunParallel", w.Name)
	case min(c.Concurrency, w.Goroutines, w.Stacks) < 0 || min(c.GC.Ballast, c.GC.MemoryCap) < 0 || c.Slowdown < 0:
		return errors.New("counts, sizes and the slowdown cannot be negative")
	}
	return CheckGC(c.GC)
}
