package lab

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// slice is the length of a turn: short beside a machine's changes of speed, long beside the cost of a switch.
const slice = 10 * time.Millisecond

// yieldedSlice is long beside a query. A turn that a process ends itself waits
// for its last queries, and in short turns that wait would outweigh any profiler.
const yieldedSlice = 500 * time.Millisecond

// observer is told when a side is about to be measured, and returns what to call when that is over.
type observer func(ctx context.Context, side, pid int) (end func() error, err error)

func unobserved(context.Context, int, int) (func() error, error) {
	return func() error { return nil }, nil
}

// measure runs one process of each side.
func (l *Lab) measure(ctx context.Context, c overhead.Comparison, both configs, observe observer) (reports, error) {
	var r reports
	programs, err := l.programsOf(ctx, c)
	if err != nil {
		return r, err
	}
	order := rand.Perm(2)
	sessions := [][]int{order}
	if c.Method == overhead.LongRuns {
		sessions = [][]int{order[:1], order[1:]}
	}
	for _, sides := range sessions {
		if err := l.runTogether(ctx, programs, sides, both, observe, &r); err != nil {
			if ctx.Err() != nil {
				return r, ctx.Err()
			}
			return r, fmt.Errorf("%s: %w", c.Workload.Name, err)
		}
	}
	if c.Workload.Package != "" { // a planted slowdown is iterations that do not count
		r[treated].Ops = max(int64(math.Round(float64(r[treated].Ops)/(1+c.Slowdown))), 1)
	}
	return r, nil
}

// runTogether runs the processes that are alive at the same time.
func (l *Lab) runTogether(
	ctx context.Context, programs [2]program, sides []int, both configs, observe observer, r *reports,
) error {
	var subjects []*subject
	for _, side := range sides {
		s, err := startSubject(l.dir, programs[side], both[side])
		if err != nil {
			return err
		}
		defer s.close()
		subjects = append(subjects, s)
	}
	for _, s := range subjects {
		if err := s.awaitReady(ctx); err != nil {
			return err
		}
	}
	var ends []func() error
	for i, side := range sides {
		end, err := observe(ctx, side, subjects[i].process.Pid)
		if err != nil {
			return err
		}
		ends = append(ends, end)
	}
	if err := takeTurns(ctx, subjects); err != nil {
		return err
	}
	for _, end := range ends {
		if err := end(); err != nil {
			return err
		}
	}
	for _, s := range subjects {
		s.resume()
	}
	for i, s := range subjects {
		report, err := s.awaitReport(ctx)
		if err != nil {
			return err
		}
		if err := prove(s.config, report.Evidence); err != nil {
			return err
		}
		r[sides[i]] = report
	}
	return nil
}

// takeTurns gives each subject one turn in each round, in random order, until all are done.
func takeTurns(ctx context.Context, subjects []*subject) error {
	for slices.ContainsFunc(subjects, func(s *subject) bool { return !s.done }) {
		for _, i := range rand.Perm(len(subjects)) {
			if s := subjects[i]; !s.done {
				if err := s.turn(ctx); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
