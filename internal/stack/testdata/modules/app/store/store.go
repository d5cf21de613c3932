// Package store prints the frames of its callers.
package store

import "runtime"

// Print writes a line with a label, and the function and file that many calls up.
func Print(label string, up int) {
	pcs := make([]uintptr, 16)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for range up {
		frames.Next()
	}
	f, _ := frames.Next()
	print(label, "\t", f.Function, "\t", f.File, "\n")
}
