package analysis

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func wantSame(t tester, what string, got, want any) {
	t.Helper()
	lines := func(value any) []string {
		text, err := json.MarshalIndent(value, "", " ")
		if err != nil {
			t.Fatalf("%v", err)
		}
		return strings.Split(string(text), "\n")
	}
	a, b := lines(got), lines(want)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("%s has, after\n%s\n%s instead of %s", what, strings.Join(a[max(0, i-12):i], "\n"), a[i], b[i])
		}
	}
}

func indexed(t tester, data []byte) *Summary {
	opts := defaultOptions(trace.Window{})
	opts.Indexes = true
	return summarize(t, bytes.NewReader(data), opts)
}

func stopsIn(s *Summary) bool {
	return slices.ContainsFunc(s.Path.Steps, func(step critical.Step) bool {
		return step.State == trace.Running.String() && step.Start > s.Trace.From
	})
}

// compareWindow sets what is read through the index beside what a reading of the whole trace gives.
func compareWindow(t tester, data []byte, index *Index, window trace.Window) {
	t.Helper()
	opts := defaultOptions(window)
	opts.PathGoroutines = true
	want := summarize(t, bytes.NewReader(data), opts)
	opts.Index = index
	got := summarize(t, bytes.NewReader(data), opts)
	// Any wait may stand for a stretch in which nothing happens.
	if want.Path.Of == critical.OfMain && got.Path.Of == critical.OfMain || stopsIn(want) {
		wantSame(t, "the path's goroutines", got.Path.Goroutines, want.Path.Goroutines)
		wantSame(t, "the path", timesOf(got.Path.Profile()), timesOf(want.Path.Profile()))
	}
	got.Path, want.Path = nil, nil
	wantSame(t, "the summary", got, want)

	wall := func(index *Index) map[string]int64 {
		p, err := Profile(context.Background(), bytes.NewReader(data), index,
			profiles.Options{Type: profile.Wall, Window: window, Runtime: true})
		if err != nil {
			t.Fatalf("%v", err)
		}
		return timesOf(p)
	}
	wantSame(t, "the profile", wall(index), wall(nil))
}

// timesOf has the stacks of waits only. Work that is under way at a checkpoint may be placed by an earlier stack.
func timesOf(p *profile.Profile) map[string]int64 {
	times := map[string]int64{}
	for _, s := range p.Samples {
		if s.OnCPU || strings.Contains(s.State, "syscall") || s.State == "runnable" || s.State == "coroutine" {
			s.Stack = nil
		}
		times[fmt.Sprint(s.Group, s.State, s.Stack)] += s.Value
	}
	return times
}

func TestAnIndexChangesNoFigureOfASchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := tracetest.RandomSchedule(t).Trace
		all := indexed(t, data)
		from := rapid.Int64Range(0, int64(all.Trace.Duration)-1).Draw(t, "from")
		to := rapid.Int64Range(from+1, int64(all.Trace.Duration)).Draw(t, "to")
		compareWindow(t, data, all.Index, trace.Window{From: trace.Time(from), To: trace.Time(to)})
	})
}

func TestAnIndexChangesNoFigureOfAProgram(t *testing.T) {
	workload := tracetest.BuildWorkload(t, "local")
	for _, scene := range []string{"http", "gc", "mixed", "flight"} {
		t.Run(scene, func(t *testing.T) {
			data := workload.Trace(t, scene, "")
			all := indexed(t, data)
			for _, start := range []trace.Time{0, 2, 4} {
				fifth := all.Trace.Duration / 5
				compareWindow(t, data, all.Index, trace.Window{From: start * fifth, To: (start + 1) * fifth})
			}
			for _, task := range all.Tasks[:min(2, len(all.Tasks))] {
				compareTask(t, data, all.Index, &task)
			}
		})
	}
}

func compareTask(t *testing.T, data []byte, index *Index, of *annotation.Annotation) {
	i := slices.IndexFunc(of.Slowest, func(in tasks.Instance) bool { return !in.Incomplete })
	if i < 0 {
		return
	}
	opts := defaultOptions(trace.Window{})
	opts.Task = of.Slowest[i].Task
	want := summarize(t, bytes.NewReader(data), opts).Path
	opts.Index = index
	got, err := TaskPath(t.Context(), bytes.NewReader(data), opts)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "the task's path", got, want)
}

// counting counts the bytes that are read.
type counting struct {
	*bytes.Reader
	read atomic.Int64
}

func (c *counting) ReadAt(p []byte, offset int64) (int, error) {
	c.read.Add(int64(len(p)))
	return c.Reader.ReadAt(p, offset)
}

func TestAnIndexSparesMostOfTheReading(t *testing.T) {
	s := tracetest.NewSim(1).Task(1, 1, "all along")
	for second := range trace.Time(40) {
		for range 2000 {
			s.Preempt(1, "main.main:1").Run(1, 0)
		}
		s.At((second + 1) * 1000 * ms).NextGeneration()
	}
	data := s.EndTask(1, 1).Bytes()
	index, window := indexed(t, data).Index, trace.Window{From: 20_100 * ms, To: 20_900 * ms}
	compareWindow(t, data, index, window)
	compareTask(t, data, index, &indexed(t, data).Tasks[0])

	opts, src := defaultOptions(window), &counting{Reader: bytes.NewReader(data)}
	opts.Index = index
	summarize(t, src, opts)
	if read := src.read.Load(); read > int64(len(data))/5 {
		t.Errorf("%d of %d bytes were read", read, len(data))
	}
}

func TestTheNumberOfCoresChangesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	data := tracetest.BuildWorkload(t, "local").Trace(t, "http", "")
	want := summarize(t, bytes.NewReader(data), defaultOptions(trace.Window{}))
	for _, cores := range []int{2, 5, 64} {
		runtime.GOMAXPROCS(cores)
		got := summarize(t, bytes.NewReader(data), defaultOptions(trace.Window{}))
		wantSame(t, "the summary", got, want)
		wantSame(t, "the signals", got.Signals, want.Signals)
	}
}

func TestATaskIsFoundBetweenCheckpointsThatWereDropped(t *testing.T) {
	const parked, generations = 50_000, 12
	s := tracetest.NewSim(1)
	for g := range tracetest.G(parked) {
		s.Go(1, g+2, "main.idle", "main.main:1")
	}
	for task := 1; task <= generations; task++ {
		s.Task(1, task, fmt.Sprint("step ", task)).NextGeneration().At(trace.Time(task)*1000*ms).EndTask(1, task)
	}
	data := s.Bytes()
	all := indexed(t, data)
	for _, task := range all.Tasks {
		opts := defaultOptions(trace.Window{})
		opts.Task, opts.Index = task.Slowest[0].Task, all.Index
		if path, err := TaskPath(t.Context(), bytes.NewReader(data), opts); err != nil || path.Duration != task.Total {
			t.Errorf("%s: %v", task.Name, err)
		}
	}
}

func TestTasksThatNeverEndCannotFillAnIndex(t *testing.T) {
	s := tracetest.NewSim(1)
	for task := range 100_001 {
		s.Task(1, task+1, "forgotten")
	}
	if indexed(t, s.NextGeneration().Bytes()).Index != nil {
		t.Error("there is an index")
	}
}
