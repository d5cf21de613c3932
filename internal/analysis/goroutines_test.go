package analysis

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

// drawWindow returns a window and its milliseconds.
func drawWindow(t *rapid.T, schedule tracetest.Schedule) (trace.Window, []map[g]string) {
	from := rapid.IntRange(0, len(schedule.Ticks)-1).Draw(t, "from")
	to := rapid.IntRange(from+1, len(schedule.Ticks)).Draw(t, "to")
	return trace.Window{From: time.Duration(from) * ms, To: time.Duration(to) * ms}, schedule.Ticks[from:to]
}

func TestEveryGoroutinesTimesInAnyWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		window, ticks := drawWindow(t, schedule)
		want := map[g]map[string]time.Duration{}
		var holdingProcs time.Duration
		for _, states := range ticks {
			for id, state := range states {
				if want[id] == nil {
					want[id] = map[string]time.Duration{}
				}
				want[id][state] += ms
				if state == "running" || state == "assist" || state == "syscall" {
					holdingProcs += ms
				}
			}
		}
		opts := defaultOptions(window)
		opts.Top = 1000
		s := summarize(t, bytes.NewReader(schedule.Trace), opts)
		var count int64
		for _, group := range s.Groups {
			var total time.Duration
			for _, one := range group.Goroutines {
				wantStates(t, fmt.Sprint("goroutine ", one.ID), &one.Breakdown, listed(want[g(one.ID)]))
				delete(want, g(one.ID))
				total += one.Total
				count++
			}
			wantEqual(t, "the group's total", group.Total, total)
		}
		wantEqual(t, "goroutines not listed", len(want), 0)
		wantEqual(t, "goroutines", s.Trace.Goroutines, count)
		p := s.Processors
		wantEqual(t, "capacity", p.Capacity, time.Duration(schedule.Procs)*window.Length())
		wantEqual(t, "parts of the capacity", p.Program+p.GC+p.Syscall+p.Runtime+p.Idle, p.Capacity)
		wantEqual(t, "processors in use", millis(p.Program+p.GC+p.Syscall), millis(holdingProcs))
	})
}

func TestSyscallsAtTheEdgesCountOnce(t *testing.T) {
	s := tracetest.NewSim(1).At(2*ms).Syscall(1, "main.read:1").At(5 * ms).Steal(1)
	s.At(8*ms).Found(2, tracetest.Syscall, "main.older:1").At(10 * ms).NextGeneration().At(25 * ms)
	groups := whole(t, s).Groups
	wantStates(t, "blocked at the end", &groups[0].Breakdown, "blocked syscall=20 running=2 syscall=3")
	wantStates(t, "blocked from before the start", &groups[1].Breakdown, "blocked syscall=25")
}

func TestGroupNames(t *testing.T) {
	s := tracetest.NewSim(2)
	last := g(1)
	start := func(entry, site, stack string) {
		last++
		s.Go(1, last, entry, site).Run(last, 1)
		if stack == "" {
			s.Exit(last)
		} else {
			s.Block(last, "sleep", stack)
		}
	}
	start("main.direct", "main.main:1", "")
	// A literal: the goroutines that show no stack run it too.
	start(wgEntry, wgGo+" < main.each:10", "time.Sleep < main.each.func1:11 < "+wgEntry)
	start(wgEntry, wgGo+" < main.each:10", "")
	start(wgEntry, wgGo+" < main.each:10", "runtime.semrelease1 < sync.(*WaitGroup).Done < "+wgEntry+".1 < "+wgEntry)
	start(wgEntry, wgGo+" < main.each:10",
		"runtime.asyncPreempt2 < runtime.asyncPreempt < main.framelessLeaf:3 < "+wgEntry)
	// A variable: they may run anything.
	start(wgEntry, wgGo+" < main.submit:20", "time.Sleep < main.other.func1:30 < "+wgEntry)
	start(wgEntry, wgGo+" < main.submit:20", "")
	const errgroup = "golang.org/x/sync/errgroup.(*Group).Go"
	start(errgroup+".func1", errgroup+" < main.fetchAll:40", "time.Sleep < main.fetch:50 < "+errgroup+".func1")
	start("main.serve.gowrap1", "main.serve:60", "time.Sleep < main.(*conn).run-fm:70 < main.serve.gowrap1")
	start("main.serve.gowrap1", "main.serve:60",
		strings.Repeat("main.recurse:80 < ", trace.MaxFrames-1)+"main.recurse:80")
	start("testing.tRunner", "testing.(*T).Run < main.main:2", "time.Sleep < shop.TestCart:5 < testing.tRunner")
	start("runtime.goscopeWriter", "os.init", "")
	start("runtime/pprof.profileWriter", "main.main:3", "")
	s.Found(100, tracetest.Waiting, "time.Sleep < main.older:1").Found(101, tracetest.Waiting, "").
		Found(102, tracetest.Waiting, "runtime.bgsweep")

	summary := whole(t, s.At(ms))
	wantEqual(t, "the user's groups", groupCounts(summary, false),
		"(unknown)=1 main.(*conn).run=1 "+
			"main.direct=1 main.each.func1=4 main.fetch=1 main.main=1 main.older=1 main.other.func1=1 "+
			"shop.TestCart=1 started by main.serve (main.go:60)=1 started by main.submit (main.go:20)=1")
	wantEqual(t, "the runtime's", groupCounts(summary, true),
		"runtime.bgsweep=1 runtime.goscopeWriter=1 runtime/pprof.profileWriter=1")
	wantEqual(t, "the last group is the runtime's", summary.Groups[len(summary.Groups)-1].Runtime, true)
}

func TestRankingAndChoosingGoroutines(t *testing.T) {
	s := tracetest.NewSim(2)
	var now time.Duration
	for id := g(2); id < 30; id++ { // each runs for less than the one before, and waits longer
		s.Go(1, id, "main.work", "main.main:1").At(now+time.Duration(id)*ms).Run(id, 1)
		now += 40 * ms
		s.At(now).Exit(id)
	}
	data, opts := s.Bytes(), defaultOptions(trace.Window{})
	ids := func() (list string) {
		opts.Filter.Group = "work"
		for _, one := range summarize(t, bytes.NewReader(data), opts).Groups[0].Goroutines {
			list += fmt.Sprint(one.ID, " ")
		}
		return list
	}
	wantEqual(t, "by running time", ids(), "2 3 4 ")
	opts.RankBy = 1 << trace.Runnable
	wantEqual(t, "by waiting time", ids(), "29 28 27 ")
	opts.Goroutine = 17
	wantEqual(t, "by id", ids(), "17 ")
}

func TestSchedulerLatencyByCause(t *testing.T) {
	s := tracetest.NewSim(2).Found(3, tracetest.Runnable, "").Go(1, 2, "main.w", "").At(ms).Run(2, 1).Preempt(2, "").
		At(3*ms).Run(2, 1)
	s.Block(2, "sleep", "").At(10*ms).Wake(0, 2, "").At(14*ms).Run(2, 1).Syscall(2, "").Steal(2).At(20*ms).Return(2).
		At(28*ms).Run(2, 1).Exit(2)
	// The runtime's waits stay out, also the first, before a stack shows whose it is.
	s.Found(4, tracetest.Waiting, "").Wake(0, 4, "").At(90*ms).Run(4, 1).Preempt(4, "runtime.bgsweep").Run(4, 1).Exit(4)
	latency := whole(t, s.Run(3, 1)).SchedLatency
	got := map[string]time.Duration{}
	for _, cause := range latency.Causes {
		got[cause.Cause] = cause.Max
	}
	wantEqual(t, "causes", listed(got), "back from syscall=8 created=1 preempted=2 woken=4")
	wantEqual(t, "count, p50, p99", [3]int64{latency.Count, millis(latency.P50), millis(latency.P99)},
		[3]int64{4, 2, 8})
}

func TestCapacityFollowsGOMAXPROCS(t *testing.T) {
	p := whole(t, tracetest.NewSim(4).At(10*ms).Note(1, "ProcsChange", 2, tracetest.Stack("")).At(20*ms)).Processors
	wantEqual(t, "highest, capacity, idle", [3]int64{int64(p.GOMAXPROCS), millis(p.Capacity), millis(p.Idle)},
		[3]int64{4, 60, 40})
	for _, step := range p.Timeline {
		wantEqual(t, "busy processors", step.MeanBusy, 1)
	}
}

func TestRealGroups(t *testing.T) {
	for _, toolchain := range testenv.Toolchains() {
		t.Run(toolchain, func(t *testing.T) {
			workload := tracetest.BuildWorkload(t, toolchain)
			groups := func(scene string) string {
				return groupCounts(summarize(t, bytes.NewReader(workload.Trace(t, scene, "")),
					defaultOptions(trace.Window{})), false)
			}
			wantEqual(t, "wrappers", groups("wrappers"),
				"main.main=1 main.nap=2 main.napper.run=1 main.otherNap=1 main.wrappers.func1=5")
			for scene, want := range map[string]string{"cgo": "main.called=", "pull": "main.pull.func1"} {
				if got := groups(scene); !strings.Contains(got, want) {
					t.Errorf("%s: got %s, want %s", scene, got, want)
				}
			}
		})
	}
}
