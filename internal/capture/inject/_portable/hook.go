package main

import _ "unsafe" // for go:linkname

// goscopeRecorderLink is one variable in all the packages that get this file, which lets
// them reach the recorder without an import. It is empty in a process that is not being recorded.
//
//go:linkname goscopeRecorderLink goscope.recorderLink
var goscopeRecorderLink struct {
	handle func(event string) bool
	// The rest is between the tracing and the profiling part, which may be in two packages.
	order    goscopeRecorderOrder
	send     func([]byte) error
	profiles func(event string)
}

// goscopeRecorderOrder has the numbers of an order, as order.go of package inject describes them.
type goscopeRecorderOrder struct {
	maxBytes, duration, cpuHz, wants, period, memBytes, blockNanos, mutexFraction int64
}

// The bits of wants.
const (
	goscopeRecorderWantTrace = 1 << iota
	goscopeRecorderWantStream
	goscopeRecorderWantGoroutines
	goscopeRecorderWantLeaks
	goscopeRecorderWantMetrics
)

func goscopeRecorderTell(event string) bool {
	return goscopeRecorderLink.handle != nil && goscopeRecorderLink.handle(event)
}
