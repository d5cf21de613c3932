package runtime

import (
	"internal/goexperiment"
	"internal/trace/tracev2"
	"unsafe"
)

// goscopeGeneration is what the tracer needs while it ends a generation. traceAdvanceSema guards it.
var goscopeGeneration struct {
	statuses unsafe.Pointer // off the heap: they point only to goroutines, which are never freed
	capacity int
	unwinder Frames
	frames   [tracev2.MaxFramesPerStack]traceFrame

	ender  *g
	number uintptr
	stamp  traceTime
}

// goscopeVisitForTracer stands in for forEachGRace where the tracer looks for idle goroutines.
func goscopeVisitForTracer(visit func(*g)) {
	g := &goscopeGeneration
	g.ender, g.number, g.stamp = getg(), trace.gen.Load(), traceClockNow()
	goscopeEachGoroutine(visit)
}

// goscopeIsLate reports whether w writes the statuses of idle goroutines, which the tracer does once the
// next generation is under way. Readers would put that one's events after them, and so make up a delay.
//
//go:nosplit
func (w traceWriter) goscopeIsLate() bool {
	return w.mp == nil && getg() == goscopeGeneration.ender && w.gen == goscopeGeneration.number
}

// goscopeEventTime stands in for traceClockNow. It dates those statuses to when they were read.
//
//go:nosplit
func (w traceWriter) goscopeEventTime() traceTime {
	if !w.goscopeIsLate() {
		return traceClockNow()
	}
	goscopeGeneration.stamp++
	return goscopeGeneration.stamp
}

//go:nosplit
func (w traceWriter) goscopeBatchTime() traceTime {
	if w.goscopeIsLate() {
		w.lastTime = 0 // left from the buffer's last use
	}
	return w.goscopeEventTime()
}

// goscopeAppendStatus stands in for append in the tracer's list of all idle goroutines.
func goscopeAppendStatus[T any](list []T, status T) []T {
	if goexperiment.CgoCheck2 { // it forbids pointers off the heap
		return append(list, status)
	}
	g := &goscopeGeneration
	room, count := unsafe.Slice((*T)(g.statuses), g.capacity), len(list)
	if count == len(room) {
		room = goscopeEnlarge(room, max(2*count, 64))
		g.statuses, g.capacity = unsafe.Pointer(&room[0]), len(room)
	}
	room[count] = status
	return room[:count+1]
}

// goscopeTraceFrames stands in for makeTraceFrames. Its result lasts until the next call.
func goscopeTraceFrames(generation uintptr, stack []uintptr) []traceFrame {
	g := &goscopeGeneration
	g.unwinder = Frames{callers: stack, frames: g.unwinder.frameStore[:0]}
	frames := g.frames[:0]
	for more := true; more; {
		var frame Frame
		frame, more = g.unwinder.Next()
		frames = append(frames, makeTraceFrame(generation, frame))
	}
	return frames
}
