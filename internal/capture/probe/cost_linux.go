package probe

import (
	"errors"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

//go:noinline
func yardstickFramed(f func()) { f() }

//go:noinline
//go:norace
func yardstickFrameless(n int) int { return n + 1 }

// measureCost probes two functions of goscope's own process that do next to
// nothing. The cost depends on the kernel and the processor, so no constant would do.
func measureCost() (*costs, error) {
	prefix := strings.TrimSuffix(runtime.FuncForPC(reflect.ValueOf(yardstickFramed).Pointer()).Name(), "Framed")
	plan, err := PlanFile("/proc/self/exe", regexp.MustCompile("^"+regexp.QuoteMeta(prefix)))
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	how := defaultSetup()
	how.openCalls, how.ringBytes = 1<<16, 1<<17
	s, err := attach(plan, os.Getpid(), 0, how)
	if err != nil {
		return nil, err
	}
	var c costs
	c.framed.PerCall = medianTime(func() { yardstickFramed(func() {}) })
	c.frameless.PerCall = medianTime(func() { yardstickFrameless(1) }) //nolint:staticcheck // its probe is the effect
	r, err := s.finish(&c)
	if err != nil {
		return nil, err
	}
	for _, calls := range r.Calls {
		if calls.Distribution == nil {
			return nil, errors.New("a probe in goscope itself saw no call")
		}
		calls.Cost.Included = calls.P50
	}
	if c.frameless.Included == 0 { // a build with -N may give every function a frame
		return nil, errors.New("this build of goscope has no function without a frame to measure")
	}
	return &c, nil
}

func medianTime(call func()) time.Duration {
	const batches, calls = 21, 50
	var times [batches]time.Duration
	for i := range times {
		start := time.Now()
		for range calls {
			call()
		}
		times[i] = time.Since(start) / calls
	}
	slices.Sort(times[:])
	return times[batches/2]
}
