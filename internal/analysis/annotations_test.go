package analysis

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestPercentilesAllowForIncompleteTasks(t *testing.T) {
	s := tracetest.NewSim(1).Task(1, 1000, "t")
	var now time.Duration
	for i := 1; i <= 100; i++ {
		s.Task(1, 1000+i, "t").Note(1, "UserLog", 1000+i, "size", fmt.Sprint(i, "\x1b"), tracetest.Stack(""))
		now += time.Duration(i) * ms
		s.At(now).EndTask(1, 1000+i).EndTask(1, 1000+i)
	}
	summary := whole(t, s)
	task := named(t, summary.Tasks, "t")
	wantEqual(t, "names", len(summary.Tasks), 1)
	wantEqual(t, "count, incomplete, p50, p99, max",
		[5]int64{task.Count, task.Incomplete, millis(task.P50), millis(task.P99), millis(task.Max)},
		[5]int64{101, 1, 51, 100, 5050})
	wantEqual(t, "lower bounds", task.AtLeast, annotation.AtLeast{Max: true})
	wantStates(t, "states", task.States, "running=5050")
	first, second := task.Slowest[0], task.Slowest[1]
	wantEqual(t, "the slowest", fmt.Sprint(first.Incomplete, millis(first.Duration), first.States == nil),
		"true 5050 true")
	wantEqual(t, "the next", fmt.Sprintln(second.Task, second.Logs[0].Category, second.Logs[0].Message),
		"1100 size 100\n")
	wantEqual(t, "logs", fmt.Sprintln(summary.Logs[0].Count, len(summary.Logs[0].First),
		summary.Logs[0].First[2].Message), "100 3 3\n")
}

// working has three tasks of 10 ms.
func working() *sim {
	s := tracetest.NewSim(2)
	// "own" is main's, with a region, and a helper that outlives it.
	s.Task(1, 1, "own").Region(1, 1, "step", "main.own:1").Go(1, 2, "main.helper", "main.own:2").At(ms).Run(2, 1).
		EndRegion(1, 1, "step", "main.own:3")
	s.Block(1, "select", "main.own:4").At(4*ms).Block(2, "network", "main.helper:1").At(10*ms).Wake(0, 1, "").Run(1, 0).
		EndTask(1, 1)
	// "spawned" is handed to a new goroutine, while main waits for other work.
	s.At(20*ms).Task(1, 2, "spawned").Go(1, 3, "main.handler", "main.dispatch:1").
		Block(1, "chan receive", "main.dispatch:2")
	s.At(22*ms).Run(3, 1).At(30*ms).EndTask(3, 2).Exit(3).Wake(0, 1, "").Run(1, 0)
	// "pooled" is handed to an old one, which ends it inside its regions.
	s.At(40*ms).Task(1, 3, "pooled").Wake(1, 2, "").Block(1, "chan receive", "main.dispatch:2").At(43*ms).Run(2, 1)
	s.Region(2, 3, "step", "main.helper:2").Region(2, 3, "inner", "main.helper:3").Syscall(2, "main.helper:4").
		At(50*ms).Return(2).EndTask(2, 3)
	return s.At(55*ms).EndRegion(2, 3, "inner", "").EndRegion(2, 3, "step", "").At(60 * ms)
}

func TestTimeByState(t *testing.T) {
	s := whole(t, working())
	wantStates(t, "own", named(t, s.Tasks, "own").States, "network=6 runnable=1 running=4 select=9")
	wantStates(t, "spawned", named(t, s.Tasks, "spawned").States, "runnable=2 running=8")
	wantStates(t, "pooled", named(t, s.Tasks, "pooled").States, "syscall=7")
	step := named(t, s.Regions, "step")
	wantStates(t, "step", step.States, "running=6 syscall=7")
	wantEqual(t, "a region's states add up to it", step.States.Total, step.Total)
	wantEqual(t, "sites", fmt.Sprint(step.Sites[0].Place, step.Sites[1].Place),
		"main.helper (main.go:2) main.own (main.go:1)")
	wantEqual(t, "warnings", len(s.Warnings), 0)
}

func TestAWindowMakesWhatItCutsIncomplete(t *testing.T) {
	s := summarize(t, working().Reader(), defaultOptions(trace.Window{From: 15 * ms, To: 45 * ms}))
	wantEqual(t, "tasks", len(s.Tasks), 2)
	wantEqual(t, "spawned", named(t, s.Tasks, "spawned").Incomplete, 0)
	pooled := named(t, s.Tasks, "pooled")
	wantEqual(t, "pooled", fmt.Sprint(pooled.Incomplete, pooled.Distribution == nil,
		millis(pooled.Slowest[0].Duration)), "1 true 5")
}

func TestRegionsThatDoNotPair(t *testing.T) {
	s := tracetest.NewSim(2)
	// A recursive region from before the trace ends after its inner call.
	s.Region(1, 0, "walk", "main.walk < main.walk").At(ms).EndRegion(1, 0, "walk", "main.walk < main.walk").At(5*ms).
		EndRegion(1, 0, "walk", "main.walk")
	s.Region(1, 0, "twice", "main.f").EndRegion(1, 0, "twice", "main.f:1").Region(1, 0, "between", "main.f").
		EndRegion(1, 0, "between", "main.f")
	s.EndRegion(1, 0, "twice", "main.f:2")
	s.Go(1, 2, "main.w", "").Run(2, 1).EndRegion(2, 0, "foreign", "").Region(2, 0, "left", "").At(8 * ms).Exit(2).
		At(20 * ms)
	summary := whole(t, s)
	for name, want := range map[string][3]int64{"walk": {2, 1, 5}, "twice": {1, 0, 0}, "left": {1, 1, 3}} {
		r := named(t, summary.Regions, name)
		wantEqual(t, name, [3]int64{r.Count, r.Incomplete, millis(r.Slowest[0].Duration)}, want)
	}
	if w := summary.Warnings; len(w) != 2 || !strings.Contains(w[0], `"foreign"`) ||
		!strings.Contains(w[1], `"twice"`) {
		t.Errorf("warnings: %q", w)
	}
}

func TestWhatIsNeverEndedStaysBounded(t *testing.T) {
	s := tracetest.NewSim(1)
	for i := range tasks.MaxOpenTasks + 10 {
		s.Task(1, i+1, "t")
		if i < 3*tasks.MaxOpenRegions {
			s.Region(1, 0, "r", "")
		}
	}
	summary := whole(t, s.EndTask(1, 1))
	wantEqual(t, "tasks", [2]int64{int64(len(summary.Tasks)), summary.Tasks[0].Incomplete},
		[2]int64{1, tasks.MaxOpenTasks + 10})
	wantEqual(t, "regions", summary.Regions[0].Incomplete, 3*tasks.MaxOpenRegions)
	wantEqual(t, "warnings", strings.Count(fmt.Sprint(summary.Warnings), "too many"), 2)
}

func TestARegionThatMeetsEveryState(t *testing.T) {
	s := tracetest.NewSim(1).Region(1, 0, "outer", "")
	var now time.Duration
	want := map[string]time.Duration{}
	for round := range 2 {
		for state := trace.BlockedForever; state < trace.NumStates; state++ {
			now += ms
			want[state.String()] = ms
			s.Block(1, state.String(), "").At(now).Wake(0, 1, "").Run(1, 0)
		}
		if round == 0 {
			s.Region(1, 0, "inner", "")
		}
	}
	wantStates(t, "inner", named(t, whole(t, s.EndRegion(1, 0, "inner", "")).Regions, "inner").States, listed(want))
}

func TestOnlyTheRegionsOfAnOwnerThatHandsOnCount(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.w", "").Run(2, 1).Task(1, 1, "t").At(ms).Region(1, 1, "prepare", "").
		At(3*ms).EndRegion(1, 1, "prepare", "")
	s.At(10*ms).Region(1, 1, "wait", "").Block(1, "select", "").At(15*ms).EndTask(2, 1).At(20*ms).Wake(2, 1, "").
		Run(1, 0).EndRegion(1, 1, "wait", "")
	wantTaskStates(t, s, "t", "running=2 select=5")
}

// wantTaskStates checks that the report and the profile agree on a task.
func wantTaskStates(t *testing.T, s *sim, name, want string) {
	t.Helper()
	data := s.Bytes()
	if states := named(t, summarize(t, bytes.NewReader(data), defaultOptions(trace.Window{})).Tasks, name).
		States; states != nil || want != "" {
		wantStates(t, "the report", states, want)
	}
	p := makeProfile(t, bytes.NewReader(data), profiles.Options{Type: profile.Wall, Filter: filter.Names{Task: name}})
	wantEqual(t, "the profile", listed(timeBy(p, state)), want)
}

func TestAPoolDoesNotWorkForTheLastTaskQueued(t *testing.T) {
	pool := func(workers g) *sim {
		s := tracetest.NewSim(2).Task(1, 1, "long").Task(1, 2, "last")
		for id := range workers {
			s.Go(1, 2+id, "main.worker", "")
		}
		return s.Run(2, 1).At(40*ms).EndTask(2, 1)
	}
	for workers := range g(2) {
		wantTaskStates(t, pool(workers+1).Region(2, 2, "r", "").At(41*ms).EndRegion(2, 2, "r", "").EndTask(2, 2),
			"last", "running=1")
		wantTaskStates(t, pool(workers+1).At(41*ms).EndTask(2, 2), "last", "")
	}
}

func TestSubtasksMayEndInAnyOrder(t *testing.T) {
	s := tracetest.NewSim(2).Task(1, 1, "request").Task(1, 2, "sub").Task(1, 3, "sub").EndTask(1, 2).EndTask(1, 3)
	wantTaskStates(t, s.Go(1, 2, "main.helper", "").Run(2, 1).Block(2, "sleep", "").At(5*ms).EndTask(1, 1), "request",
		"running=5 sleep=5")
}

func TestARegionFromBeforeTheTraceShowsInEveryWindow(t *testing.T) {
	s := tracetest.NewSim(1).At(10*ms).Note(1, "HeapAlloc", 1).NextGeneration().At(20*ms).EndRegion(1, 0, "long", "")
	long := named(t, summarize(t, s.Reader(), defaultOptions(trace.Window{From: ms, To: 5 * ms})).Regions, "long")
	wantEqual(t, "at least", long.Slowest[0].Duration, 4*ms)
}

func TestATaskOrRegionAllocatesNothing(t *testing.T) {
	allocations := func(tasks int) float64 {
		s := tracetest.NewSim(1)
		for i := 1; i <= tasks; i++ {
			s.At(time.Duration(2*i)*ms).Task(1, i, "order").Region(1, i, "charge", "")
			s.At(time.Duration(2*i+1)*ms).EndRegion(1, i, "charge", "").EndTask(1, i)
		}
		data := s.Bytes()
		return testing.AllocsPerRun(1, func() { summarize(t, bytes.NewReader(data), defaultOptions(trace.Window{})) })
	}
	const few, more = 20_000, 20_000
	if each := (allocations(few+more) - allocations(few)) / more; each > 0.5 {
		t.Errorf("a task with a region takes %.1f allocations", each)
	}
}

func TestARequestFromBeforeTheTraceCountsWithItsHandlersEndpoint(t *testing.T) {
	const (
		connection = "net/http.(*conn).serve"
		sleeps     = "time.Sleep < main.show < net/http.HandlerFunc.ServeHTTP < net/http.serverHandler.ServeHTTP < "
		finishes   = "syscall.write < net/http.(*response).finishRequest < " + connection
		idle       = "internal/poll.(*FD).Read < net.(*conn).Read < bufio.(*Reader).Peek < " + connection
	)
	endpoints := func(each time.Duration, routes ...string) (list []string) {
		s := tracetest.NewSim(2).Found(2, tracetest.Waiting, sleeps+connection).At(50*ms).Wake(0, 2, "").Run(2, 1)
		s.Syscall(2, finishes).Return(2).Block(2, "network", idle)
		for i, route := range routes {
			s.Wake(0, 2, "").Run(2, 1).Note(2, "UserLog", 0, "goscope.route GET", route, tracetest.Stack(""))
			s.Block(2, "sleep", sleeps+connection).At(50*ms+time.Duration(i+1)*each).Wake(0, 2, "").Run(2, 1)
			s.Syscall(2, finishes).Return(2).Block(2, "network", idle)
		}
		for _, task := range whole(t, s).Tasks {
			list = append(list, fmt.Sprint(task.Name, " ", task.Count, " ", task.Incomplete))
		}
		slices.Sort(list)
		return list
	}
	wantEqual(t, "with one route", fmt.Sprint(endpoints(60*ms, "/a")), "[GET /a 2 1]")
	wantEqual(t, "with two", fmt.Sprint(endpoints(60*ms, "/a", "/b")), "[GET /a 1 0 GET /b 1 0 main.show 1 1]")
	wantEqual(t, "with a quick one", fmt.Sprint(endpoints(ms, "/a")), "[GET /a 1 0 main.show 1 1]")
}
