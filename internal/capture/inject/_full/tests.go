package testing

import "runtime"

// goscopeMatched notes a subtest that -run, -bench or -skip leaves out.
func goscopeMatched(parent *common, name *string, ok *bool) {
	if parent != nil && !*ok {
		runtime.GoscopeCountTest("test-left-out", *name)
	}
}
