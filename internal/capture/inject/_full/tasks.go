package runtime

import (
	"internal/abi"
	"internal/trace/tracev2"
)

// GoscopeBeginTask begins a task whose stack is the start of a function, if one is given.
func GoscopeBeginTask(id uint64, name string, function any) {
	if tl := traceAcquire(); tl.ok() {
		var stack traceArg
		if function != nil {
			stack = tl.startPC(abi.FuncPCABIInternal(function))
		}
		tl.eventWriter(tracev2.GoRunning, tracev2.ProcRunning).
			event(tracev2.EvUserTaskBegin, traceArg(id), 0, tl.string(name), stack)
		traceRelease(tl)
	}
}

func GoscopeEndTask(id uint64) {
	if tl := traceAcquire(); tl.ok() {
		tl.eventWriter(tracev2.GoRunning, tracev2.ProcRunning).event(tracev2.EvUserTaskEnd, traceArg(id), 0)
		traceRelease(tl)
	}
}

func GoscopeGoroutineID() uint64 { return getg().goid }
