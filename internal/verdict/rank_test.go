package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestRanking(t *testing.T) {
	f := factsOf(inputOf(t, computing(2, 0, "main.hash:4").Reader()))
	proposal := func(id ID, culprit string, cost time.Duration, ps ...*part) *candidate {
		c := &candidate{account: f.elapsed, parts: ps}
		c.ID, c.Culprit.Func, c.CostKind, c.Cost = id, culprit, Wall, cost
		return c
	}
	wantOrder := func(expected string, candidates ...*candidate) {
		t.Helper()
		if got := verdict(f.rank(candidates)); got != expected {
			t.Errorf("got %q, want %q", got, expected)
		}
	}
	hotspot := func(unusual bool) *candidate {
		c := proposal(CPUHotspot, "h", 900*ms)
		c.unusual = unusual
		return c
	}
	wantOrder("stall in s, cpu-hotspot in h", proposal(Stall, "s", 250*ms), hotspot(true))
	wantOrder("cpu-hotspot in h, stall in s", proposal(Stall, "s", 200*ms), hotspot(false))
	wantOrder("", proposal(Stall, "s", 140*ms))
	wantOrder("stall in b, stall in a", proposal(Stall, "a", 300*ms), proposal(Stall, "b", 400*ms))

	// A busy machine hides no problem of the program's own.
	wantOrder("gc-pressure in g, cpu-starved in c", proposal(GCPressure, "g", 300*ms),
		proposal(CPUStarved, "c", 700*ms))
	wantOrder("cpu-hotspot in h, cpu-starved in c", proposal(CPUStarved, "c", 950*ms), hotspot(true))
	wantOrder("cpu-starved in c, cpu-hotspot in h", proposal(CPUStarved, "c", 500*ms), hotspot(false))

	small, large := &part{StackTime: timeAt(nil, trace.Syscall, 300*ms)},
		&part{StackTime: timeAt(nil, trace.Running, 600*ms)}
	wantOrder("lock-contention in l (syscall-heavy)", proposal(LockContention, "l", 500*ms, small, large),
		proposal(SyscallHeavy, "w", 300*ms, small))
	wantOrder("lock-contention in l, syscall-heavy in w", proposal(LockContention, "l", 500*ms, large),
		proposal(SyscallHeavy, "w", 300*ms, small))
}

func TestWhatNobodyWouldNoticeIsNoFinding(t *testing.T) {
	s := timerWait(tracetest.NewSim(2), 1, ms, 40*ms, "select", "runtime.selectgo < main.collect:3 < main.main:1")
	wantOf(t, s, "")
}
