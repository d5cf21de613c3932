package record

import "runtime"

// exit is part of the manifest.
type exit struct {
	Reason string `json:"reason"`
	Status int    `json:"status"`
}

// byPanic has the status with which Go ends a program that panicked.
var byPanic = exit{Reason: "panic", Status: 2}

// isPanicking looks at the caller's stack, since recover would end the panic.
func isPanicking() bool {
	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for {
		frame, more := frames.Next()
		if frame.Function == "runtime.gopanic" {
			return true
		}
		if !more {
			return false
		}
	}
}
