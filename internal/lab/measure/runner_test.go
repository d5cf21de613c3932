package measure

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/testenv"
)

// fakeLab sleeps, as is free under synctest, and has workloads that behave as they are named.
type fakeLab struct {
	pairs  int
	onPair func()
	crash  error
}

func (l *fakeLab) Prepare(context.Context, overhead.Comparison) error {
	time.Sleep(time.Hour)
	return nil
}

func (l *fakeLab) Pair(ctx context.Context, c overhead.Comparison, load time.Duration) (overhead.Pair, error) {
	if l.onPair != nil {
		l.onPair()
	}
	if ctx.Err() != nil {
		return overhead.Pair{}, errors.New("killed")
	}
	l.pairs++
	time.Sleep(2*load + 100*time.Millisecond)
	run := overhead.Run{Ops: 10_000, Wall: load, GCCycles: 40, Collections: 3}
	pair := overhead.Pair{Baseline: run, Treated: run}
	pair.Treated.Ops += int64(l.pairs%2*2 - 1)
	switch {
	case c.Workload.Name == "noisy":
		pair.Treated.Ops += int64(l.pairs % 2 * 1000)
	case c.Workload.Name == "paced" && !c.GC.EqualPacing:
		pair.Treated.Ops, pair.Treated.GCCycles = pair.Treated.Ops+1000, 30
	case c.Workload.Name == "crashing":
		return pair, l.crash
	}
	return pair, nil
}

func (l *fakeLab) Perf(context.Context, overhead.Comparison, time.Duration) (*overhead.Perf, error) {
	return &overhead.Perf{
		Baseline: map[string]time.Duration{"same": 100}, BaselineOps: 10,
		Treated: map[string]time.Duration{"same": 50, "extra": 30}, TreatedOps: 5,
	}, nil
}

func runnerOf(t *testing.T, l *fakeLab, s plan.Settings, workloads ...string) *Runner {
	var jobs []plan.Job
	for _, name := range workloads {
		jobs = append(jobs, s.Jobs(overhead.Comparison{
			Workload: overhead.Workload{Name: name}, Concurrency: 1, Profilers: overhead.Profilers{Name: "cpu"},
		})...)
	}
	journal, err := store.Create(filepath.Join(t.TempDir(), "results.jsonl"), store.NewSet(jobs))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { journal.Close() })
	return &Runner{Lab: l, Journal: journal, Progress: func(Progress) {}}
}

func runQuickly(ctx context.Context, t *testing.T, r *Runner) (err error) {
	synctest.Test(t, func(*testing.T) { err = r.Run(ctx) })
	return err
}

func run(t *testing.T, r *Runner) *result.Report {
	t.Helper()
	if err := runQuickly(t.Context(), t, r); err != nil {
		t.Fatal(err)
	}
	return result.Analyse(r.Journal.Set)
}

func resume(t *testing.T, r *Runner) {
	journal, err := store.Resume(r.Journal.Name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { journal.Close() })
	r.Journal = journal
}

func TestBudgetAndEarlyStop(t *testing.T) {
	r := runnerOf(t, &fakeLab{}, plan.Settings{Precision: 0.01}, "noisy", "quiet")
	var left []time.Duration
	r.Progress = func(p Progress) { left = append(left, p.Left) }
	results := run(t, r).Results
	if noisy, quiet := results[0], results[1]; noisy.Runs != 10 || noisy.StoppedEarly || quiet.Runs != 6 ||
		!quiet.StoppedEarly || quiet.GCControlled != nil {
		t.Errorf("noisy: %+v\nquiet: %+v", noisy.Outcome, quiet.Outcome)
	}
	slices.Reverse(left)
	if !slices.IsSorted(left) || slices.Max(left) != 20*time.Second {
		t.Errorf("time left, from the last: %v", left)
	}
}

func TestPacingIsMeasuredAgainAndPerfRuns(t *testing.T) {
	r := run(t, runnerOf(t, &fakeLab{}, plan.Settings{Runs: 4, Perf: true}, "paced")).Results[0]
	if r.Verdict != result.Faster || !slices.Equal(r.Notes, []result.Note{result.GCPacing}) ||
		r.GCControlled.Verdict != result.NoDifference || r.GCControlled.Runs != 4 {
		t.Errorf("got %+v, then %+v", r.Outcome, r.GCControlled)
	}
	if want := []result.Func{{Name: "extra", Treated: 6},
		{Name: "same", Baseline: 10, Treated: 10}}; !slices.Equal(r.Perf, want) {
		t.Errorf("perf: %+v", r.Perf)
	}
}

func TestBothSeriesCanShareOneBudget(t *testing.T) {
	r := runnerOf(t, &fakeLab{}, plan.Settings{Budget: 30 * time.Second}, "paced")
	m := r.Journal.Measurements[0]
	m.Job.OneBudget = true
	run(t, r)
	if spent := m.Plain.Spent + m.Controlled.Spent; spent > m.Job.Budget || m.Controlled.Runs() < 3 {
		t.Errorf("%v went on %d pairs, and %d with equal pacing", spent, m.Plain.Runs(), m.Controlled.Runs())
	}
}

func TestAnInterruptedRunResumesWithoutRepeating(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	l := &fakeLab{}
	l.onPair = func() {
		if l.pairs == 7 {
			cancel()
		}
	}
	r := runnerOf(t, l, plan.Settings{Runs: 5}, "quiet", "noisy", "other")
	if err := runQuickly(ctx, t, r); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resume(t, r)
	if partial := result.Analyse(r.Journal.Set); len(partial.Results) != 2 ||
		!slices.Contains(partial.Results[1].Notes, result.Unfinished) || len(partial.Warnings) != 1 {
		t.Errorf("got %+v", partial)
	}
	if whole := run(t, r); l.pairs != 15 || len(whole.Results) != 3 || len(whole.Warnings) != 0 {
		t.Errorf("%d pairs gave %+v", l.pairs, whole)
	}
}

func TestACrashEndsOnlyItsJob(t *testing.T) {
	const dsn = "postgres://me:hunter2@db/shop"
	l := &fakeLab{crash: errors.New("cannot reach " + dsn)}
	r := runnerOf(t, l, plan.Settings{Runs: 3}, "crashing", "quiet")
	r.Secret = dsn
	if got := run(t, r); len(got.Results) != 1 ||
		!slices.Equal(got.Warnings, []string{"crashing ×1, cpu failed: cannot reach (the DSN)"}) {
		t.Errorf("got %+v", got)
	}
	if strings.Contains(string(testenv.ReadFile(t, r.Journal.Name)), "hunter2") {
		t.Error("the DSN was saved")
	}
	l.crash = nil
	resume(t, r)
	if got := run(t, r); len(got.Results) != 2 || len(got.Warnings) != 0 {
		t.Errorf("after resuming: %+v", got)
	}
}
