package timeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	us = time.Microsecond
	ms = time.Millisecond
)

type tester interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
}

func build(t tester, data []byte) *Index {
	t.Helper()
	x, err := Build(context.Background(), bytes.NewReader(data), trace.Options{}, trace.Window{})
	if err != nil {
		t.Fatalf("Build: %v", err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func row(t tester, x *Index, id string, v View) *Row {
	t.Helper()
	r, err := x.Row(id, v)
	if err != nil {
		t.Fatalf("%s in %+v: %v", id, v, err)
	}
	return r
}

func TestAPartShowsWhatTheWholeDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		src, whole := bytes.NewReader(schedule.Trace), build(t, schedule.Trace)
		var opts trace.Options
		_, _ = trace.Read(t.Context(), src, trace.Options{Indexed: func(x *trace.Index) { opts.Index = x }},
			func() []trace.Consumer { return nil })
		tick := rapid.IntRange(0, len(schedule.Ticks)-1).Draw(t, "tick")
		v := View{time.Duration(tick)*ms + 100*us, time.Duration(tick)*ms + 900*us, 8}
		window := opts.Index.From(v.From, 1)
		part, err := Build(t.Context(), src, opts, window)
		if err != nil {
			t.Fatalf("%v", err)
		}
		defer part.Close()
		if window.To != 0 && window.To < v.To {
			if last := row(t, part, CountsTrack, View{v.From, 2 * v.To, 1}); len(last.Levels) > 0 {
				t.Fatalf("past its end it shows %v", last.Levels)
			}
			return
		}
		ids := append([]string{CountsTrack}, part.Processors...)
		for id := range schedule.Ticks[tick] {
			ids = append(ids, fmt.Sprint("g", id))
		}
		for _, id := range ids {
			got, want := row(t, part, id, v), row(t, whole, id, v)
			if fmt.Sprint(got.Levels, spansOf(got)) != fmt.Sprint(want.Levels, spansOf(want)) {
				t.Fatalf("%s has %v %v, want %v %v", id, got.Levels, spansOf(got), want.Levels, spansOf(want))
			}
		}
	})
}

func spansOf(r *Row) []Span {
	if r.States == nil {
		return nil
	}
	return r.States.Spans
}

func TestEveryTrackAgreesWithTheSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		x := build(t, schedule.Trace)
		tick := rapid.IntRange(0, len(schedule.Ticks)-1).Draw(t, "tick")
		v := View{time.Duration(tick)*ms + 100*us, time.Duration(tick)*ms + 900*us, 8}
		holding, onProcessors := map[uint64]bool{}, map[uint64]bool{}
		var runnable float32
		for id, state := range schedule.Ticks[tick] {
			if state == "assist" {
				state = "GC assist"
			}
			want := Span{Start: v.From, End: v.To, Label: state}
			spans := row(t, x, fmt.Sprint("g", id), v).States.Spans
			want.Class = spans[0].Class
			if len(spans) != 1 || spans[0] != want {
				t.Fatalf("goroutine %d: got %+v, want %+v", id, spans, want)
			}
			switch state {
			case "running", "GC assist", "syscall":
				holding[uint64(id)] = true
			case "runnable":
				runnable++
			}
		}
		for _, id := range x.Processors {
			if layer := row(t, x, id, v).States; layer != nil && len(layer.Spans) > 0 {
				onProcessors[layer.Spans[0].Goroutine] = true
			}
		}
		if got := row(t, x, CountsTrack, v).Levels[Runnable][3]; fmt.Sprint(onProcessors) != fmt.Sprint(holding) ||
			got != runnable {
			t.Fatalf("on processors %v, want %v; %v runnable, want %v", onProcessors, holding, got, runnable)
		}
	})
}

const period = 100 * us

// runsFor is how long main runs in a period: hardly at all in the first half of the trace, and more later.
func runsFor(i time.Duration) time.Duration { return 10 + i/5000*(i%7+1)*10*us }

func flickering() []byte {
	s := tracetest.NewSim(1)
	for i := range time.Duration(10_000) {
		s.At(i*period+runsFor(i)).Block(1, "sleep", "main.main:1").At((i+1)*period).Wake(0, 1, "").Run(1, 0)
	}
	return s.Bytes()
}

func TestPixelsHaveTheTrueProportions(t *testing.T) {
	x := build(t, flickering())
	rapid.Check(t, func(t *rapid.T) {
		from := time.Duration(rapid.Int64Range(0, int64(900*ms)).Draw(t, "from"))
		v := View{
			from, from + time.Duration(rapid.Int64Range(int64(100*ms), int64(time.Second-from)).Draw(t, "length")),
			rapid.IntRange(1, 2000).Draw(t, "width"),
		}
		// Within a block that is short beside a pixel, the edge is placed by proportion.
		tolerance := 1.5
		if (v.To-v.From)/time.Duration(v.Width) > 8*ms {
			tolerance = 40
		}
		shares, levels := row(t, x, "g1", v).States.Shares, row(t, x, CountsTrack, v).Levels
		for px := range v.Width {
			var running time.Duration
			for i := v.edge(px) / period; i*period < v.edge(px+1); i++ {
				running += max(0, min(v.edge(px+1), i*period+runsFor(i))-max(v.edge(px), i*period))
			}
			want, got := 255*float64(running)/float64(v.edge(px+1)-v.edge(px)),
				float64(shares[px*int(Classes)+int(Running)])
			if math.Abs(got-want) > tolerance || running > 20 && got == 0 ||
				math.Abs(255*float64(levels[Running][px])-want) > tolerance+1.5 {
				t.Fatalf("pixel %d: a share of %v and a level of %v, want %v in 255", px, got, levels[Running][px],
					want)
			}
		}
	})
}

func TestSpansAreExactAcrossBlocks(t *testing.T) {
	x := build(t, flickering())
	for i := time.Duration(5000); i < 5400; i++ {
		d, err := x.Detail("p0", i*period+5*us)
		if err != nil || d.Goroutine != 1 || d.Start != i*period+1 || d.End != i*period+runsFor(i) {
			t.Fatalf("period %d: %+v, %v", i, d, err)
		}
	}
}

func TestDetailLinksBothWays(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.worker", "main.main:1").Run(2, 1).At(ms).
		Block(2, "chan receive", "main.worker:5")
	s.At(2*ms).Task(1, 7, "job").Region(1, 7, "send", "main.main:2").
		Note(1, "UserLog", 7, "note", "a\x1b[31mb", tracetest.Stack(""))
	s.At(3*ms).Wake(1, 2, "main.send:9 < main.main:3").Sample(1, "main.send:9").At(4*ms).Run(2, 1).At(5*ms).
		EndRegion(1, 7, "send", "").EndTask(1, 7)
	x := build(t, s.At(6*ms).Block(1, "sleep", "main.main:4").At(7*ms).Bytes())
	for _, at := range []time.Duration{2 * ms, 3500 * us, 5 * ms} { // waiting, runnable and running
		if d, err := x.Detail("g2", at); err != nil || d.Group != "main.worker" || d.Waker == nil ||
			d.Waker.Goroutine != 1 || d.Waker.Time != 3*ms || d.Waker.Stack[0].Func != "main.send" {
			t.Errorf("at %v: %+v, %v", at, d, err)
		}
	}
	d, err := x.Detail("g1", 4*ms)
	if err != nil || d.Region != "send" || d.EndStack[0].Line != 4 || len(d.Woke) != 2 || d.Woke[1].Goroutine != 2 ||
		d.Logs[0].Message != "a[31mb" || d.Samples[0].Func != "main.send" {
		t.Errorf("the waker: %+v, %v", d, err)
	}
	if tasks, _, _ := x.Find(Tasks, "job", Search{Limit: 5}); len(tasks) != 1 || tasks[0].ID != 7 ||
		tasks[0].Goroutine != 1 || tasks[0].Start != 2*ms {
		t.Errorf("tasks: %+v", tasks)
	}
	if thread := row(t, x, x.Threads[1], View{4100 * us, 5 * ms, 100}).States.Spans; len(thread) != 1 ||
		thread[0].Goroutine != 2 {
		t.Errorf("the second thread: %+v", thread)
	}
	for _, id := range []string{"g9", "g", "", "x1", "g0", HeapTrack, CountsTrack} {
		if _, err := x.Detail(id, ms); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestFindAmongManyLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	s := tracetest.NewSim(2)
	for i := range time.Duration(3000) {
		id := tracetest.G(10 + i)
		s.At(i*ms).Go(1, id, "main.job", "main.main:1").Run(id, 1).At(i*ms + (i%10+1)*50*us).Exit(id)
	}
	x := build(t, s.Bytes())
	for q, want := range map[Search]string{
		{From: 1500 * ms, To: 1502500 * us, Limit: 10}:  "3 false 1510",
		{AtLeast: 480 * us, Limit: 1000}:                "300 false 19",
		{AtLeast: 80 * us, Below: 120 * us, Limit: 100}: "100 true 11",
		{ID: 2222, Limit: 10}:                           "1 false 2222",
	} {
		if items, more, err := x.Find(Goroutines, "main.job", q); err != nil ||
			fmt.Sprint(len(items), more, items[0].ID) != want {
			t.Errorf("%+v: %d items, more %v, %v; want %s", q, len(items), more, err, want)
		}
	}
	if err := x.Close(); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
