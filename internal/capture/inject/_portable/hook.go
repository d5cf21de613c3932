package main

import _ "unsafe" // for go:linkname

// goscopeRecorderHook is one variable in all the packages that get this file,
// which lets them reach the recorder without an import. It is nil in a process
// that is not being recorded.
//
//go:linkname goscopeRecorderHook goscope.recorderHook
var goscopeRecorderHook func(event string) bool

func goscopeRecorderTell(event string) bool {
	return goscopeRecorderHook != nil && goscopeRecorderHook(event)
}
