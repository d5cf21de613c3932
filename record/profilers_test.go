package record

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

// blockingIsProfiled blocks once, and reports whether the block profile has it.
func blockingIsProfiled() bool {
	count := func() (events int64) {
		records := make([]runtime.BlockProfileRecord, 1000)
		n, _ := runtime.BlockProfile(records)
		for _, r := range records[:n] {
			events += r.Count
		}
		return events
	}
	before := count()
	<-time.After(5 * time.Millisecond)
	return count() > before
}

func TestBlockRateIsTheProgramsUnlessGiven(t *testing.T) {
	defer runtime.SetBlockProfileRate(0)
	for _, tc := range []struct {
		programs, given int
		during, after   bool
	}{{0, 0, false, false}, {1, 0, true, true}, {1, -1, true, true}, {0, 1, true, false}} {
		runtime.SetBlockProfileRate(tc.programs)
		recordedBefore, _ := runtime.BlockProfile(nil)
		r := Start(Options{Dir: t.TempDir(), Profilers: Block, BlockRate: tc.given})
		await(t, "a recording", func() bool { return r.Dir() != "" })
		during := blockingIsProfiled()
		stop(t, r)
		if after := blockingIsProfiled(); during != tc.during || after != tc.after {
			t.Errorf("%+v: blocking is profiled during the recording: %v, and after it: %v", tc, during, after)
		}
		m, files := manifestOf(t, r.Dir())
		hasFile := strings.Contains(files, " block.pprof")
		if hasFile != (during || recordedBefore > 0) || m.Rates.BlockNanos != max(tc.given, 0) {
			t.Errorf("%+v: the rates are %+v, and the files%s", tc, m.Rates, files)
		}
	}
}

func TestStopKeepsAMutexFractionThatWasSetMeanwhile(t *testing.T) {
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(0))
	r := Start(Options{Dir: t.TempDir(), Profilers: Mutex})
	await(t, "a recording", func() bool { return r.Dir() != "" })
	runtime.SetMutexProfileFraction(3)
	stop(t, r)
	if got := runtime.SetMutexProfileFraction(-1); got != 3 {
		t.Errorf("the fraction is %d", got)
	}
}
