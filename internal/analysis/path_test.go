package analysis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
)

func wantPath(t tester, parts []critical.Part, want string) {
	t.Helper()
	times := map[string]time.Duration{}
	for _, p := range parts {
		times[strings.TrimPrefix(p.Func, "main.")+"/"+p.State] += p.Time
	}
	wantEqual(t, "path", listed(times), want)
}

// forkAndJoin has main wait for a quick worker and a slow one, which sleeps.
func forkAndJoin() *sim {
	s := tracetest.NewSim(2).At(10*ms).Go(1, 2, "main.quick", "main.main:1").Go(1, 3, "main.slow", "main.main:2").
		Run(2, 1)
	s.At(15*ms).Block(1, "sync", "sync.(*WaitGroup).Wait < main.main:3").At(16*ms).Run(3, 0)
	s.At(20*ms).Exit(2).Block(3, "sleep", "time.Sleep < main.slow:8").NextGeneration()
	s.At(50*ms).Wake(0, 3, "").At(52*ms).Run(3, 0).NextGeneration()
	return s.At(60*ms).Wake(3, 1, "sync.(*WaitGroup).Done < main.slow:9").Exit(3).Run(1, 0).At(63*ms).
		Preempt(1, "main.main:4").Run(1, 0)
}

func TestPathFollowsWakersAcrossGenerations(t *testing.T) {
	p := whole(t, forkAndJoin()).Path
	wantPath(t, p.Parts, "main/runnable=6 main/running=13 slow/runnable=2 slow/running=12 slow/sleep=30")
	wantEqual(t, "end", p.Of, critical.OfMain)
	wantEqual(t, "waiter", p.Parts[0].Waiter, stack.Place{Func: "main.main", File: p.Parts[0].Waiter.File, Line: 3})
	wantEqual(t, "steps", fmt.Sprint(millis(p.Steps[1].Start), p.Steps[1].State), "20sleep")
}

func TestPathNamesTheGoroutinesThatItIsOn(t *testing.T) {
	opts := defaultOptions(trace.Window{})
	opts.PathGoroutines = true
	var stays []string
	for _, stay := range summarize(t, forkAndJoin().Reader(), opts).Path.Goroutines.Stays {
		stays = append(stays, fmt.Sprint(stay.Goroutine, " until ", millis(stay.End)))
	}
	wantEqual(t, "stays", strings.Join(stays, ", "), "1 until 10, 3 until 60, 1 until 63")
}

func TestPathOfAWindowKnowsWhoWakesMainLater(t *testing.T) {
	p := summarize(t, forkAndJoin().Reader(), defaultOptions(trace.Window{From: 18 * ms, To: 30 * ms})).Path
	wantPath(t, p.Parts, "slow/running=2 slow/sleep=10")
}

func TestPathLeavesOutWorkThatHadSlack(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.produce", "main.main:1").Run(2, 1)
	for i := range time.Duration(5) {
		s.At((10*i+6)*ms).Block(1, "chan receive", "runtime.chanrecv1 < main.main:2")
		s.At((10*i+10)*ms).Wake(2, 1, "runtime.chansend1 < main.produce:5").Run(1, 0)
	}
	wantPath(t, whole(t, s).Path.Parts, "produce/running=50")
}

func TestPathTellsAProducerFromALoopThatIsOnlyJoined(t *testing.T) {
	for consumes, want := range map[bool]string{false: "loop/sleep=5 main/running=95", true: "loop/sleep=100"} {
		s := tracetest.NewSim(2).Go(1, 2, "main.loop", "main.main:1").Run(2, 1)
		for i := range time.Duration(10) {
			waits := consumes || i == 9
			s.Block(2, "sleep", "time.Sleep < main.loop:4").At((10*i + 5) * ms)
			if waits {
				s.Block(1, "chan receive", "main.main:2")
			}
			s.At((10*i+10)*ms).Wake(0, 2, "").Run(2, 1)
			if waits {
				s.Wake(2, 1, "main.loop:5").Run(1, 0)
			}
		}
		wantPath(t, whole(t, s).Path.Parts, want)
	}
}

func TestPathLeavesAHeartbeatThatMakesCalls(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.beat", "main.main:1").Go(1, 3, "main.answer", "main.main:1")
	s.Run(3, 1).Block(3, "select", "main.answer:1").Run(2, 1)
	for i := range time.Duration(10) {
		s.Wake(2, 3, "main.beat:3").Block(2, "select", "main.beat:3").Run(3, 1)
		s.Wake(3, 2, "main.answer:2").Block(3, "select", "main.answer:1").Run(2, 1)
		s.Block(2, "sleep", "time.Sleep < main.beat:4").At((10*i + 5) * ms)
		if i == 9 {
			s.Block(1, "chan receive", "main.main:2")
		}
		s.At((10*i+10)*ms).Wake(0, 2, "").Run(2, 1)
	}
	s.Wake(2, 1, "main.beat:5").Run(1, 0)
	wantPath(t, whole(t, s).Path.Parts, "beat/sleep=5 main/running=95")
}

func TestPathFollowsATimerThatABatchArmed(t *testing.T) {
	const awaitsWord, collects = "main.timer:3", "main.main:2"
	s := tracetest.NewSim(2).Go(1, 2, "main.timer", "main.main:1").Run(2, 1).Block(2, "select", awaitsWord)
	for i := range time.Duration(2) {
		s.Wake(1, 2, "main.main:3").Run(2, 1).Block(2, "sleep", "time.Sleep < main.timer:4")
		for item := range time.Duration(99) { // more than the path looks back over
			s.Block(1, "select", collects).At((100*i+item+1)*ms).Wake(0, 1, "").Run(1, 0)
		}
		s.Block(1, "select", collects).At((100*i+100)*ms).Wake(0, 2, "").Run(2, 1)
		s.Wake(2, 1, "main.timer:5").Block(2, "select", awaitsWord).Run(1, 0)
	}
	wantPath(t, whole(t, s).Path.Parts, "timer/sleep=200")
}

func TestPathLeavesAServerThatIsOnlyAwaitedAsItShutsDown(t *testing.T) {
	const read = "internal/poll.(*FD).Read < net.(*conn).Read < main.session:7"
	s := tracetest.NewSim(2).Go(1, 2, "main.serve", "main.main:1").Run(2, 1).Go(2, 3, "main.session", "main.serve:4")
	s.Block(2, "sync", "sync.(*WaitGroup).Wait < main.serve:5").Run(3, 1).At(5*ms).Block(3, "network", read)
	s.At(35*ms).Wake(0, 3, "").Run(3, 1).At(40*ms).Block(1, "chan receive", "main.main:2")
	s.At(45*ms).Wake(3, 2, "sync.(*WaitGroup).Done < main.session:8").Exit(3).Run(2, 1)
	s.Wake(2, 1, "main.serve:6").Exit(2).Run(1, 0).At(50*ms).Preempt(1, "main.main:3").Run(1, 0)
	wantPath(t, whole(t, s).Path.Parts, "main/running=40 session/running=10")
}

const (
	roundTrip = "runtime.selectgo < net/http.(*persistConn).roundTrip " +
		"< net/http.(*Transport).roundTrip < main.fetch:7 < main.handle:3"
	readLoop = "internal/poll.(*FD).Read < net.(*conn).Read < net/http.(*persistConn).readLoop:4"
)

// requests has tasks that compute for 2 ms and then make an HTTP call, which now and then is slow.
func requests() *sim {
	s := tracetest.NewSim(2).Go(1, 2, "net/http.(*persistConn).readLoop", "net/http.(*Transport).dialConn").Run(2, 1).
		Block(2, "network", readLoop)
	now := 100 * ms
	for task := 1; task <= 200; task++ {
		answer := 3 * ms
		if task%50 == 0 {
			answer = 80 * ms
		}
		s.At(now).Task(1, task, "order").At(now+2*ms).Block(1, "select", roundTrip)
		now += 2*ms + answer
		s.At(now).Wake(0, 2, "").Run(2, 1).Wake(2, 1, "runtime.selectgo < net/http.(*persistConn).readLoop:9").
			Block(2, "network", readLoop)
		s.Run(1, 0).EndTask(1, task)
	}
	return s
}

func TestHTTPCallIsNetworkWaitOfItsCaller(t *testing.T) {
	opts := defaultOptions(trace.Window{})
	opts.Task = 50
	p := summarize(t, requests().Reader(), opts).Path
	wantPath(t, p.Parts, "fetch/network=80 fetch/running=2")
	wantEqual(t, "what it is of", fmt.Sprint(p.Of, p.Task, millis(p.Duration)), "task50 82")

	opts.Task = 999
	_, err := Summarize(context.Background(), requests().Reader(), opts)
	if _, ok := errors.AsType[*filter.NoMatchError](err); !ok {
		t.Errorf("for a task that is not there: %v", err)
	}
}

func TestTailComparesP99WithP50(t *testing.T) {
	tail := named(t, whole(t, requests()).Tasks, "order").Tail
	top := tail.Parts[0]
	wantEqual(t, "tail", fmt.Sprintln(millis(tail.Typical), millis(tail.Slow), tail.SlowCount), "5 82 3\n")
	wantEqual(t, "first part", fmt.Sprintln(top.Func, top.State, millis(top.Typical), millis(top.Slow)),
		"main.fetch network 3 80\n")
	for _, p := range tail.Parts {
		tail.Typical, tail.Slow = tail.Typical-p.Typical, tail.Slow-p.Slow
	}
	wantEqual(t, "what the parts leave", [2]time.Duration{tail.Typical, tail.Slow}, [2]time.Duration{})
}

func TestDeadlineIsATimerOfTheWaiter(t *testing.T) {
	s := tracetest.NewSim(1).At(5*ms).Block(1, "chan receive", "runtime.chanrecv1 < main.await:2 < main.main:1")
	s.At(45*ms).AfterFunc(2, 0, "context.WithDeadlineCause.func2").Run(2, 0).
		Wake(2, 1, "runtime.closechan < context.WithDeadlineCause.func2").Exit(2)
	wantPath(t, whole(t, s.Run(1, 0)).Path.Parts, "await/running=5 await/timer=40")
}

func TestPausesAndSamplesOnThePath(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.monitor", "main.main:1").Run(2, 1)
	for i, function := range slices.Repeat([]string{"parse", "parse", "parse", "print"}, 3) {
		s.At(time.Duration(3*i+2)*ms).Sample(1, "main."+function+":3 < main.main:2").Sample(2, "main.monitor:4")
	}
	s.At(40*ms).Preempt(1, "main.main:2").Pause(2, "read mem stats", "main.monitor:5", 7*ms).At(49*ms).Run(1, 0)
	wantPath(t, whole(t, s).Path.Parts, "main/runnable=2 main/stop-the-world=7 parse/running=30 print/running=10")
}

func TestServersPathBeginsAtTheLastGoroutine(t *testing.T) {
	s := tracetest.NewSim(1).Go(1, 2, "main.serve", "main.main:1").Block(1, "forever", "main.main:2").Run(2, 0)
	p := whole(t, s.At(30*ms).Block(2, "sleep", "time.Sleep < main.serve:5").At(40*ms)).Path
	wantEqual(t, "end", p.Of, critical.OfLastGoroutine)
	wantPath(t, p.Parts, "serve/running=30 serve/sleep=10")
}

func TestPathAddsUpToTheWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		window, ticks := drawWindow(t, schedule)
		s := summarize(t, bytes.NewReader(schedule.Trace), defaultOptions(window))
		wantWholePath(t, s)
		// No state can be on the path for longer than some goroutine was in it.
		for _, state := range []string{"running", "syscall", "blocked syscall", "sleep"} {
			var possible int64
			for _, tick := range ticks {
				for _, in := range tick {
					if in == state {
						possible++
						break
					}
				}
			}
			if got := millis(s.Path.States[state]); got > possible {
				t.Fatalf("%d ms of %s on the path, and %d ms in the schedule %v", got, state, possible, schedule.Ticks)
			}
		}
	})
}

func wantWholePath(t tester, s *Summary) {
	t.Helper()
	var byPart, byState time.Duration
	for _, p := range s.Path.Parts {
		byPart += p.Time
	}
	for _, d := range s.Path.States {
		byState += d
	}
	wantEqual(t, "sums of the path", [3]time.Duration{byPart, byState, s.Path.Duration},
		[3]time.Duration{s.Trace.Duration, s.Trace.Duration, s.Trace.Duration})
}

func pingPong(rounds int) *sim {
	s := tracetest.NewSim(1).Go(1, 2, "main.pong", "main.main:1").Block(1, "chan receive", "main.ping:2").Run(2, 0)
	for i := range time.Duration(rounds) {
		s.At((3*i+1)*ms).Wake(2, 1, "main.pong:3").Block(2, "chan receive", "main.pong:4").Run(1, 0)
		s.At((3*i+3)*ms).Wake(1, 2, "main.ping:5").Block(1, "chan receive", "main.ping:2").Run(2, 0)
		if i%500 == 0 {
			s.NextGeneration()
		}
	}
	return s.Wake(2, 1, "main.pong:3").Exit(2).Run(1, 0)
}

func TestPathIsTheSameFromTheTemporaryFile(t *testing.T) {
	src, opts := pingPong(5000).Reader(), defaultOptions(trace.Window{})
	inMemory := summarize(t, src, opts).Path
	wantPath(t, inMemory.Parts, "ping/running=10000 pong/running=5000")
	opts.JournalMemory = 1
	if spilled := summarize(t, src, opts).Path; !reflect.DeepEqual(spilled, inMemory) {
		t.Errorf("got %+v, want %+v", spilled, inMemory)
	}

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	if s := summarize(t, src, opts); s.Path != nil || len(s.Groups) != 2 ||
		!strings.Contains(strings.Join(s.Warnings, ""), "no critical path") {
		t.Errorf("without a temporary folder: %+v, %q", s.Path, s.Warnings)
	}
}

func TestPathDoesNotBeginWithAProfilersConnection(t *testing.T) {
	const ms, conn = time.Millisecond, "net/http.(*conn).serve"
	s := tracetest.NewSim(2).Go(1, 2, "main.poll", "main.main:1").Go(1, 3, conn, "main.main:2")
	s.Block(1, "network", "internal/poll.(*FD).Accept < main.main:3")
	s.At(ms).Run(2, 0).Block(2, "sleep", "time.Sleep < main.poll:4")
	s.At(2*ms).Run(3, 0).Block(3, "network", "net/http.(*conn).readRequest < "+conn).Idle(0)
	s.At(3*ms).Wake(0, 3, "").Run(3, 0).Block(3, "select", "net/http/pprof.Profile < main.logged:5 < "+conn)
	summary, err := Summarize(t.Context(), bytes.NewReader(s.At(100*ms).Bytes()), Options{Top: 1})
	if err != nil {
		t.Fatal(err)
	}
	if top := summary.Path.Parts[0]; top.Func != "main.poll" || top.State != "sleep" {
		t.Errorf("most of the path is %+v", top)
	}
}

func TestTheExitHooksAreNotWhereMainRan(t *testing.T) {
	s := tracetest.NewSim(1).At(ms).Block(1, "sleep", "time.Sleep < main.main:1").At(2*ms).Wake(0, 1, "").Run(1, 0)
	s.At(50*ms).Block(1, "chan receive", "runtime.goscopeFinish < runtime.runExitHooks").At(51 * ms)
	part := whole(t, s).Path.Parts[0]
	wantEqual(t, "the longest part", part.State+" in "+part.Func, "running in "+profile.NoStack)
}

func TestTheRecordersSamplesAreNoHotspot(t *testing.T) {
	s := tracetest.NewSim(1).At(ms).Sample(1, "main.work:3 < main.main:1")
	s.At(2*ms).Sample(1, "runtime.readmemstats_m < runtime.goscopeSample").At(3 * ms)
	cpu := whole(t, s).CPU
	wantEqual(t, "the samples", fmt.Sprint(cpu.Samples, len(cpu.Functions), cpu.Functions[0].Func), "1 1main.work")
}

func TestATasksLegsAddUpToIt(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.hold", "main.main:1").Go(1, 3, "main.hold", "main.main:1")
	const locks, unlocks = "sync.(*Mutex).Lock < ", "sync.(*Mutex).Unlock < main.hold:3"
	s.Run(2, 1).Block(2, "sleep", "time.Sleep < main.hold:2").Run(3, 1).Block(3, "sync", locks+"main.hold:1")
	s.Task(1, 1, "order").At(ms).Block(1, "sync", locks+"main.order:5")
	s.At(10*ms).Wake(0, 2, "").Run(2, 1).Wake(2, 3, unlocks).Exit(2).Run(3, 1)
	s.Block(3, "sleep", "time.Sleep < main.hold:2").At(20*ms).Wake(0, 3, "").Run(3, 1).Wake(3, 1, unlocks).Exit(3)
	s.Run(1, 0).At(21*ms).EndTask(1, 1)
	opts := defaultOptions(trace.Window{})
	opts.Task, opts.PathGoroutines = 1, true
	path := summarize(t, s.Reader(), opts).Path
	var sum time.Duration
	var holders []uint64
	for _, leg := range path.Legs {
		sum += leg.Time
		for _, stay := range leg.Stays {
			if leg.Activity == "lock" && leg.State == "sleep" && leg.Goroutine == 0 && leg.Func == "main.hold" {
				holders = append(holders, stay.Goroutine)
			}
		}
	}
	if sum != path.Duration || path.Name != "order" || !slices.Equal(holders, []uint64{2, 3}) {
		t.Errorf("the legs of %q have %v of %v, behind %v", path.Name, sum, path.Duration, holders)
	}
}
