package main

import goscopeRecorderExit "internal/runtime/exithook"

// This runs before main's init functions. CPU samples would keep the program from taking its own.
var _ = func() bool {
	flush := func() { goscopeRecorderTell("exit") }
	goscopeRecorderExit.Add(goscopeRecorderExit.Hook{F: flush, RunOnFailure: true})
	return goscopeRecorderStart(false)
}()
