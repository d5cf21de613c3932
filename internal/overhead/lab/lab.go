// Package lab builds workloads and measures them, with profilers and without.
package lab

import (
	"context"
	"errors"
	"time"

	"github.com/goscope/goscope/internal/overhead"
)

// Workloads are the names of the built-in workloads, in the order to show them.
var Workloads = []string{"sql", "http", "json", "json-big", "chan", "mutex", "cgo", "service"}

// Options are what a lab needs beyond a comparison.
type Options struct{ DSN string }

// Lab holds what comparisons share.
type Lab struct{}

func New(Options) (*Lab, error)                                    { return &Lab{}, nil }
func (l *Lab) Close() error                                        { return nil }
func (l *Lab) Missing(context.Context, overhead.Comparison) string { return "" }
func (l *Lab) Benchmarks(ctx context.Context, toolchain, pattern string, packages []string) ([]overhead.Workload, error) {
	return nil, errors.ErrUnsupported
}
func (l *Lab) Prepare(context.Context, overhead.Comparison) error { return errors.ErrUnsupported }
func (l *Lab) Pair(ctx context.Context, c overhead.Comparison, load time.Duration) (overhead.Pair, error) {
	return overhead.Pair{}, errors.ErrUnsupported
}
func (l *Lab) Perf(ctx context.Context, c overhead.Comparison, load time.Duration) (baseline, treated map[string]time.Duration, ops [2]int64, err error) {
	return nil, nil, ops, errors.ErrUnsupported
}
