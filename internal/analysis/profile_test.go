package analysis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/profiles"

	pprof "github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func makeProfile(t tester, src trace.Source, opts profiles.Options) *profile.Profile {
	t.Helper()
	p, err := Profile(context.Background(), src, nil, opts)
	if err != nil {
		t.Fatalf("Profile: %v", err)
	}
	return p
}

func timeBy(p *profile.Profile, key func(profile.Sample) string) map[string]time.Duration {
	totals := map[string]time.Duration{}
	for _, s := range p.Samples {
		totals[key(s)] += time.Duration(s.Value)
	}
	return totals
}

func leaf(s profile.Sample) string  { return s.Stack[0].Func }
func state(s profile.Sample) string { return s.State }

func waiting() *sim {
	s := tracetest.NewSim(2).Go(1, 2, "main.worker", "main.create:1").Go(1, 3, "runtime.bgsweep", "")
	s.At(1*ms).Run(2, 1).Block(2, "network", "main.dial:1 < main.worker").Run(3, 1).
		Block(3, "chan receive", "runtime.bgsweep")
	s.At(3*ms).Wake(0, 2, ":0").At(7*ms).Run(2, 1).Block(2, "sync", "main.lock:1 < main.worker")
	s.At(15*ms).Wake(1, 2, "main.unlock:1").At(31*ms).Run(2, 1).Syscall(2, "main.read:1 < main.worker").At(40 * ms).
		Steal(2).NextGeneration()
	return s.At(63*ms).Return(2).At(64*ms).Run(2, 1).Block(2, "chan send", "main.leak:1 < main.worker").At(128 * ms)
}

func TestBlockingProfiles(t *testing.T) {
	for _, c := range []struct {
		opts profiles.Options
		want string
	}{
		{profiles.Options{Type: profile.Net}, "main.dial=2"},
		{profiles.Options{Type: profile.Sync}, "main.leak=64 main.lock=8"},
		{profiles.Options{Type: profile.Sync, Runtime: true}, "main.leak=64 main.lock=8 runtime.bgsweep=127"},
		{profiles.Options{Type: profile.Sync, Filter: filter.Names{Group: "bgsweep"}}, "runtime.bgsweep=127"},
		{profiles.Options{Type: profile.Sync, Window: trace.Window{From: 10 * ms, To: 70 * ms}},
			"main.leak=6 main.lock=5"},
		{profiles.Options{Type: profile.Syscall}, "main.read=32"},
		{profiles.Options{Type: profile.Sched}, "main.create=1 main.dial=4 main.read=1 main.unlock=16"},
	} {
		wantEqual(t, fmt.Sprintf("%+v", c.opts), listed(timeBy(makeProfile(t, waiting().Reader(), c.opts), leaf)),
			c.want)
	}
	total, _ := makeProfile(t, waiting().Reader(), profiles.Options{Type: profile.Syscall}).Top(false)
	wantEqual(t, "calls, of which one became blocked", total.Count, 1)
}

func TestWallProfileHoldsEveryGoroutinesWholeLife(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		window, _ := drawWindow(t, schedule)
		p := makeProfile(t, bytes.NewReader(schedule.Trace), profiles.Options{Type: profile.Wall, Window: window})
		byGroup := timeBy(p, func(s profile.Sample) string { return s.Group })
		for _, group := range summarize(t, bytes.NewReader(schedule.Trace), defaultOptions(window)).Groups {
			wantEqual(t, group.Name, byGroup[group.Name], group.Total)
		}
	})
}

func TestWallProfilePlacesRunningTime(t *testing.T) {
	loop := func(sampled bool) trace.Source {
		s := tracetest.NewSim(1).Found(2, tracetest.Waiting, "").
			Block(1, "sleep", "time.Sleep < main.doze:1 < main.main:2").Wake(0, 1, "").Run(1, 0)
		s.At(3*ms).Block(1, "sleep", "time.Sleep < main.doze:1 < main.main:3").At(10*ms).Wake(0, 1, "").Run(1, 0)
		if sampled {
			s.At(20*ms).Sample(1, "main.hash:1 < main.main:4").Sample(1, "main.hash:1 < main.main:4").
				Sample(1, "main.sort:1 < main.main:4")
		}
		return s.At(30*ms).Preempt(1, "main.hash:1 < main.main:4").Run(1, 0).At(40*ms).
			Block(1, "sleep", "time.Sleep < main.doze:1 < main.main:2").Reader()
	}
	p := makeProfile(t, loop(true), profiles.Options{Type: profile.Wall})
	wantEqual(t, "by samples", listed(timeBy(p, leaf)),
		"[no stack] (unknown)=40 main.hash=22 main.sort=11 time.Sleep=7")
	p = makeProfile(t, loop(false), profiles.Options{Type: profile.Wall, Filter: filter.Names{Group: "main.main"}})
	wantEqual(t, "by preemptions", listed(timeBy(p, leaf)), "main.hash=30 main.main=3 time.Sleep=7")
	wantEqual(t, "warnings", len(p.Warnings), 1)

	p = makeProfile(t, loop(true), profiles.Options{Type: profile.CPU, CPUHz: 500})
	wantEqual(t, "the CPU profile", listed(timeBy(p, leaf)), "main.hash=4 main.sort=2")
	cpu := summarize(t, loop(true), defaultOptions(trace.Window{})).CPU
	wantEqual(t, "the report's", fmt.Sprintln(cpu.Samples, cpu.Functions[0].Func, cpu.Functions[0].Samples),
		"3 main.hash 2\n")
	if _, err := Profile(context.Background(), loop(false), nil, profiles.Options{Type: profile.CPU}); !errors.Is(err,
		profiles.ErrNoCPUSamples) {
		t.Errorf("without samples: %v", err)
	}
}

func TestProfileOfTasksAndRegions(t *testing.T) {
	for filter, want := range map[filter.Names]string{
		{Task: "own"}:                     "network=6 runnable=1 running=4 select=9",
		{Task: "spawn"}:                   "runnable=2 running=8",
		{Task: "pooled"}:                  "syscall=7",
		{Region: "step"}:                  "running=6 syscall=7",
		{Region: "step", Task: "own"}:     "running=1",
		{Task: "own", Group: "main.help"}: "network=6 runnable=1 running=3",
	} {
		p := makeProfile(t, working().Reader(), profiles.Options{Type: profile.Wall, Filter: filter})
		wantEqual(t, fmt.Sprint(filter), listed(timeBy(p, state)), want)
	}
	older := tracetest.NewSim(1).At(4*ms).EndRegion(1, 0, "older", "").At(9 * ms)
	p := makeProfile(t, older.Reader(), profiles.Options{Type: profile.Wall, Filter: filter.Names{Region: "older"}})
	wantEqual(t, "a region from before the trace", listed(timeBy(p, state)), "running=4")

	_, err := Profile(context.Background(), working().Reader(), nil,
		profiles.Options{Type: profile.Wall, Filter: filter.Names{Task: "nope"}})
	wantEqual(t, "no match", fmt.Sprint(err), "no task matches \"nope\"\n"+`There are "own", "spawned", "pooled"`)
}

// Whatever go tool trace books to a stack, we book too: exactly as much, where
// no wait was open at an edge of the trace.
func TestBlockingProfilesCoverGoToolTrace(t *testing.T) {
	data := tracetest.BuildWorkload(t, "local").Trace(t, "http", "")
	file := filepath.Join(t.TempDir(), "trace.out")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, typ := range []profile.Type{profile.Net, profile.Sync, profile.Syscall, profile.Sched} {
		theirs, err := exec.Command("go", "tool", "trace", "-pprof="+string(typ), file).Output()
		if err != nil {
			t.Fatal(err)
		}
		var ours bytes.Buffer
		if err := makeProfile(t, bytes.NewReader(data), profiles.Options{Type: typ, Runtime: true}).
			WritePprof(&ours); err != nil {
			t.Fatal(err)
		}
		got, exact := byStack(t, ours.Bytes()), 0
		for stack, want := range byStack(t, theirs) {
			slack := want[0] * int64(time.Microsecond)
			if got[stack][0] < want[0] || got[stack][1] < want[1]-slack ||
				got[stack][0] == want[0] && got[stack][1] > want[1]+slack {
				t.Errorf("%s: got %v, want %v at %s", typ, got[stack], want, stack)
			} else if got[stack][0] == want[0] {
				exact++
			}
		}
		if exact == 0 {
			t.Errorf("%s: no stack matched exactly", typ)
		}
	}
}

func byStack(t *testing.T, data []byte) map[string][2]int64 {
	p, err := pprof.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	totals := map[string][2]int64{}
	for _, s := range p.Sample {
		var stack string
		for _, location := range s.Location {
			stack += fmt.Sprintf("%s:%d ", location.Line[0].Function.Name, location.Line[0].Line)
		}
		if stack != "" && stack != ":0 " {
			totals[stack] = [2]int64{totals[stack][0] + s.Value[0], totals[stack][1] + s.Value[1]}
		}
	}
	return totals
}

// Only lower bounds hold on a busy machine.
func TestWallProfileOfARealProgram(t *testing.T) {
	data := tracetest.BuildWorkload(t, "local").Trace(t, "wall", "")
	_, rows := makeProfile(t, bytes.NewReader(data),
		profiles.Options{Type: profile.Wall, Filter: filter.Names{Group: "main.main"}}).Top(false)
	found := map[string]time.Duration{}
	for _, row := range rows {
		found[row.Func+" on CPU"] = time.Duration(row.OnCPU)
		for state, d := range row.ByState {
			found[row.Func+" "+strings.TrimPrefix(state, "blocked ")] += time.Duration(d)
		}
	}
	for what, least := range map[string]time.Duration{
		"main.spin on CPU": 100 * ms, "main.doze sleep": 250 * ms, "main.sleepInKernel syscall": 100 * ms,
	} {
		if found[what] < least {
			t.Errorf("%s: got %v, want at least %v", what, found[what], least)
		}
	}
}

func TestTimeBeforeAGoroutineIsRecognisedGoesToItsGroup(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, wgEntry, wgGo+" < main.main:1").Run(2, 1)
	for i := range 50 {
		s.At(time.Duration(i)*ms).Preempt(2, fmt.Sprint("runtime.asyncPreempt < main.crunch:", i%20, " < "+wgEntry)).
			Run(2, 1)
	}
	s.At(50*ms).Block(2, "sleep", "time.Sleep < main.crunch:30 < "+wgEntry)
	p := makeProfile(t, s.Reader(), profiles.Options{Type: profile.Wall, Filter: filter.Names{Group: "main.crunch"}})
	wantEqual(t, "the group's time", listed(timeBy(p, state)), "running=50")
}
