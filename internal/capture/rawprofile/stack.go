package rawprofile

import (
	"math"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// frame has the return address as its PC.
type frame = stack.Frame

// location is the frames at one return address, the inlined ones first.
type location []frame

func (d *decoder) readFrames() {
	at := d.number()
	for address := d.number(); address != 0; address = d.number() {
		f := frame{PC: address, Func: d.text(), File: d.text(), Line: int64(d.number())}
		d.frames[at], d.firstLines[[2]string{f.Func, f.File}] = append(d.frames[at], f), int64(d.number())
	}
}

// locations resolves a stack. Some of the runtime's stacks have an address for
// each inlined call, and some do not.
func (d *decoder) locations(addresses []uint64) (stack []location) {
	if len(addresses) > 0 && (addresses[0] == math.MaxUint64 || addresses[0] == math.MaxUint32) {
		addresses = addresses[1:] // marks the stack of a runtime lock
	}
	for len(addresses) > 0 {
		frames := d.frames[addresses[0]]
		if len(frames) == 0 { // outside Go
			frames = []frame{{PC: addresses[0]}}
		}
		addresses = addresses[1:]
		for _, caller := range frames[1:] {
			if len(addresses) > 0 && addresses[0] == caller.PC {
				addresses = addresses[1:]
			}
		}
		if frames[0].Func != "runtime.goexit" {
			stack = append(stack, frames)
		}
	}
	return stack
}

func (l location) isRecorder() bool {
	return slices.ContainsFunc(l, func(f frame) bool { return stack.IsRecorder(f.Func) })
}

func isRuntime(f frame) bool {
	return strings.HasPrefix(f.Func, "runtime.") || strings.HasPrefix(f.Func, "internal/runtime/")
}

// programsPart returns what belongs in a profile of a stack, or nil. CPU time
// that the recorder takes stays in, since it is part of the process's.
func programsPart(kind recording.FileKind, stack []location) []location {
	if kind == recording.KindCPU || len(stack) == 0 {
		return stack
	}
	if kind == recording.KindGoroutine || kind == recording.KindLeak {
		// The goroutine that ends the program waits in the recorder.
		for i, l := range slices.Backward(stack) {
			if l.isRecorder() {
				return stack[i+1:]
			}
		}
		return stack
	}
	if slices.ContainsFunc(stack, location.isRecorder) {
		return nil
	}
	if kind != recording.KindHeap {
		return stack
	}
	// As in Go's own profile, an allocation counts for what called the runtime.
	for i, l := range stack {
		if j := slices.IndexFunc(l, func(f frame) bool { return !isRuntime(f) }); j >= 0 {
			return append([]location{l[j:]}, stack[i+1:]...)
		}
	}
	return stack
}
