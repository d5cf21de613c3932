package measure

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

// Lab builds and runs processes; see package lab.
type Lab interface {
	Prepare(ctx context.Context, c overhead.Comparison) error
	Pair(ctx context.Context, c overhead.Comparison, load time.Duration) (overhead.Pair, error)
	Perf(ctx context.Context, c overhead.Comparison, load time.Duration) (*overhead.Perf, error)
}

// Progress is the state of a run before one of its steps.
type Progress struct {
	All   []*store.Measurement
	Job   int // the index of the current one
	Doing string
	// Left does not foresee early stops, or jobs that are measured again.
	Left time.Duration
}

// Runner measures what a journal still lacks.
type Runner struct {
	Lab      Lab
	Journal  *store.Journal
	Progress func(Progress)
	// Secret is a DSN, which a failure may quote and the journal must not.
	Secret string
}

// labError ends one job. Any other error, such as a full disk, ends the run.
type labError struct{ error }

// Run measures every job. One that fails is recorded as such, and the others go on.
func (r *Runner) Run(ctx context.Context) error {
	for i := range r.Journal.Measurements {
		err := r.job(ctx, i)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if failure, ok := errors.AsType[labError](err); ok {
			why := failure.Error()
			if r.Secret != "" {
				why = strings.ReplaceAll(why, r.Secret, "(the DSN)")
			}
			err = r.Journal.Fail(i, why)
		}
		if err != nil {
			return fmt.Errorf("cannot save the results: %w", err)
		}
	}
	return nil
}

func (r *Runner) job(ctx context.Context, index int) error {
	m := r.Journal.Measurements[index]
	if err := r.series(ctx, index, false); err != nil {
		return err
	}
	if result.PacingDiffers(m) && (!m.Job.OneBudget || budgetOf(m, true) >= m.Job.Budget/8) {
		if err := r.series(ctx, index, true); err != nil {
			return err
		}
	}
	if !m.Job.Perf || m.Perf != nil {
		return nil
	}
	r.report(index, "under perf", 2*perfLoad(m.Job))
	perf, err := r.Lab.Perf(ctx, m.Job.Comparison, perfLoad(m.Job))
	if err != nil {
		return labError{err}
	}
	return r.Journal.AddPerf(index, perf)
}

func perfLoad(j plan.Job) time.Duration { return max(j.Load, j.Expected()/4) }

func (r *Runner) series(ctx context.Context, index int, controlled bool) error {
	m := r.Journal.Measurements[index]
	s, c, doing := m.Series(controlled), m.Job.Comparison, "measuring"
	if s.Ending != "" {
		return nil
	}
	if controlled {
		c.GC.EqualPacing, doing = true, "equal GC pacing"
	}
	r.report(index, "building", left(m.Job, s))
	if err := r.Lab.Prepare(ctx, c); err != nil {
		return labError{err}
	}
	for endingOf(m, controlled) == "" {
		r.report(index, doing, left(m.Job, s))
		start := time.Now()
		pair, err := r.Lab.Pair(ctx, c, m.Job.Load)
		if err == nil {
			err = checkPair(pair, &m.Plain)
		}
		if err != nil {
			return labError{err}
		}
		if err := r.Journal.AddPair(index, controlled, pair, time.Since(start)); err != nil {
			return err
		}
	}
	return r.Journal.End(index, controlled, endingOf(m, controlled))
}

func checkPair(pair overhead.Pair, earlier *store.Series) error {
	if pair.Baseline.Ops <= 0 || pair.Treated.Ops <= 0 {
		return errors.New("a process finished no operation\nGive it more time with -duration")
	}
	if earlier.Runs() > 0 && earlier.Baseline[0].GoVersion != pair.Baseline.GoVersion {
		return fmt.Errorf("it began with %s, and this is %s\nStart a new run",
			earlier.Baseline[0].GoVersion, pair.Baseline.GoVersion)
	}
	return nil
}

// endingOf returns "" if the series needs another pair.
func endingOf(m *store.Measurement, controlled bool) store.Ending {
	j, s := m.Job, m.Series(controlled)
	pairs := s.Runs()
	switch {
	case pairs == 0:
		return ""
	case j.Runs > 0 && pairs >= j.Runs, j.Budget > 0 && s.Spent+s.Spent/time.Duration(pairs) > budgetOf(m, controlled):
		return store.Complete
	case result.PreciseEnough(j, s):
		return store.Precise
	}
	return ""
}

func budgetOf(m *store.Measurement, controlled bool) time.Duration {
	switch budget := m.Job.Budget; {
	case m.Job.OneBudget && controlled:
		return budget - m.Plain.Spent
	case m.Job.OneBudget && result.PacingDiffers(m):
		return budget * 2 / 3
	default:
		return budget
	}
}

func left(j plan.Job, s *store.Series) time.Duration {
	if s.Ending != "" {
		return 0
	}
	return max(0, j.Expected()-s.Spent)
}

func (r *Runner) report(index int, doing string, remaining time.Duration) {
	for _, m := range r.Journal.Measurements[index+1:] {
		remaining += left(m.Job, &m.Plain)
	}
	r.Progress(Progress{r.Journal.Measurements, index, doing, remaining})
}
