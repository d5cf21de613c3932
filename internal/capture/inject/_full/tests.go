package testing

import (
	"fmt"
	"os"
	"runtime"
)

// goscopeMatched notes a subtest that -run, -bench or -skip leaves out.
func goscopeMatched(parent *common, name *string, ok *bool) {
	if parent != nil && !*ok {
		runtime.GoscopeCountTest("test-left-out", *name)
	}
}

// Each stretch that package testing times is a task. Its id has the phase, as trace.TestPhase reads it.
const (
	goscopeTestBegins = iota + 1
	goscopeTestHasItsTurn
	goscopeTestCleansUp
	goscopeTimerBegins
	goscopeTimerIsReset
	goscopeTimerGoesOn
)

func goscopeTaskID(number, phase uint64) uint64 { return 5e11 + number*8 + phase }

// goscopeIsTest is false for the parent of all tests, and for the copy that synctest makes of one.
func goscopeIsTest(t *T) bool { return t.name != "" && !t.isSynctest }

// A test has a goroutine of its own, so its tasks need no state, whose lock would hide races between tests.
func goscopeBeginTest(t *T, phase uint64, function any) {
	if goscopeIsTest(t) {
		runtime.GoscopeBeginTask(goscopeTaskID(runtime.GoscopeGoroutineID(), phase), t.name, function)
	}
}

func goscopePauseTest() {
	runtime.GoscopeEndTask(goscopeTaskID(runtime.GoscopeGoroutineID(), goscopeTestBegins))
}

func goscopeEndTest(t *T, phase uint64) {
	if phase == goscopeTestBegins && t.isParallel {
		phase = goscopeTestHasItsTurn
	}
	if goscopeIsTest(t) {
		runtime.GoscopeEndTask(goscopeTaskID(runtime.GoscopeGoroutineID(), phase))
	}
}

// goscopeTimer follows the timer of a benchmark. Only one runs at a time.
var goscopeTimer struct {
	b                 *B
	tasks, open, next uint64 // next is a phase
	cpu               int64
}

func goscopeResetTimer(b *B) {
	t := &goscopeTimer
	if b.name == "" { // one of testing.Benchmark is a part of its caller
		return
	}
	goscopeEndTimed()
	if t.b != b {
		t.b, t.next = b, goscopeTimerBegins
	} else if t.next != goscopeTimerBegins {
		t.next = goscopeTimerIsReset
	}
	t.cpu = 0
}

func goscopeStartTimer(b *B) {
	if t := &goscopeTimer; t.b == b {
		t.tasks++
		t.open, t.next = goscopeTaskID(t.tasks, t.next), goscopeTimerGoesOn
		t.cpu -= os.GoscopeCPUTime()
		runtime.GoscopeBeginTask(t.open, b.name, b.benchFunc)
	}
}

func goscopeStopTimer(b *B) {
	if goscopeTimer.b == b {
		goscopeEndTimed()
	}
}

func goscopeEndTimed() {
	if t := &goscopeTimer; t.open != 0 {
		runtime.GoscopeEndTask(t.open)
		t.open, t.cpu = 0, t.cpu+os.GoscopeCPUTime()
	}
}

func goscopeReportBenchmark(b *B) {
	if r := b.result; goscopeTimer.b == b && !b.Failed() && !b.Skipped() && r.N > 0 {
		runtime.GoscopeCountTest("benchmark",
			fmt.Sprintf("%d %d %d %d %d %s", r.N, int64(r.T), goscopeTimer.cpu, r.MemBytes, r.MemAllocs, b.name))
	}
}
