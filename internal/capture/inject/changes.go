package inject

import "slices"

// change is what happens to one package.
type change struct {
	files []string // added to it, from sources
	amd64 []string // assembly that is added along with its asm_amd64.s
	edits []edit
}

// edit changes one function, and keeps every line where it was.
type edit struct {
	function string // "Name", or "Type.Name" for a method
	prologue string // a statement to run first
	// Calls of call, of which there must be exactly count, go to standIn.
	call, standIn string
	// Or this statement goes before each statement that makes such a call.
	before   string
	count    int
	optional bool   // some releases or systems lack the function
	system   string // if set, the only GOOS that gets the edit
}

const hookFile, parserFile = "_portable/hook.go", "_portable/order.go"

// The two parts of the portable recorder. Variables are initialized in the order of their files.
var (
	tracingFiles = []string{
		hookFile, parserFile, "_portable/file.go", "_portable/privilege_linux.go", "_portable/recorder.go",
	}
	profilingFiles = []string{"_portable/record.go", "_portable/profiles.go", "_portable/sleeper_linux.go"}
)

// changes holds each method's changes by import path.
var changes = map[Method]map[string]change{
	Full: {
		"runtime": {
			files: []string{
				"_full/recorder.go", "_full/order.go", "_full/file.go", "_full/guest.go", "_full/exit.go",
				"_full/watch.go", "_full/freeze.go", "_full/timers.go", "_full/heap.go", "_full/generation.go",
				"_full/sampler.go", "_full/stream.go", "_full/profiles.go", "_full/cpu.go", "_full/goroutines.go",
				"_full/metrics.go", "_full/process_linux.go", "_full/process_darwin.go",
				"_full/calls.go", "_full/calls_memory.go", "_full/calls_tree.go", "_full/calls_wait.go",
				"_full/calls_send.go", "_full/route.go", "_full/snapshot.go", "_full/image.go", "_full/pause.go",
				"_full/tasks.go", "_full/sleeper_linux.go", "_full/window_linux.go",
			},
			amd64: []string{"_full/ticks_amd64.s"},
			edits: []edit{
				{function: "main", call: "gcenable", standIn: "goscopeStart", count: 1},

				{function: "runExitHooks", prologue: `goscopeBeforeExit("exit")`},
				{function: "syscall_Exit", prologue: `goscopeBeforeExit("exit")`},
				{function: "gopanic", call: "traceEnabled", standIn: "goscopeBeforePanic", count: 1},
				{function: "sighandler", call: "dieFromSignal", standIn: "goscopeDieFromSignal", count: 1},
				{function: "os_sigpipe", prologue: "goscopeBeforeSigpipe()"},
				{function: "syscall_runtime_BeforeExec", prologue: "goscopeBeforeExec()"},
				{function: "syscall_runtime_AfterExec", prologue: "defer goscopeAfterFailedExec()"},

				{
					function: "StartTrace",
					prologue: "if goscopeYieldTracer() { defer goscopeReleaseTracer() }; " +
						"if goscopeRec.tracing.Load() && !goscopeIsOwn() { return goscopeGuestStartTrace() }",
				},
				{function: "StopTrace", prologue: "if goscopeRec.tracing.Load() { goscopeGuestStopTrace(); return }"},
				{
					function: "ReadTrace",
					prologue: "if goscopeRec.tracing.Load() && getg() != goscopeRec.reader " +
						"{ return goscopeGuestReadTrace() }",
				},

				{function: "SetCPUProfileRate", call: "setcpuprofilerate", standIn: "goscopeSetProfileRate", count: 2},
				{function: "cpuProfile.add", call: "prof.hz.Load", standIn: "goscopeProfileRate", count: 1},
				{function: "cpuProfile.add", prologue: "goscopeAddCPUSample(tagPtr, stk)"},
				{
					function: "cpuProfile.addNonGo",
					prologue: "goscopeCPU.outsideGo.Add(1); if goscopeCPU.traceOnly.Load() { return }",
				},

				{function: "saveblockevent", prologue: "if goscopeIsOwn() { return }"},
				{function: "mallocgc", prologue: "if goscopeIsOwn() { return goscopeMalloc(size, typ, needzero) }"},
				{function: "profilealloc", prologue: "if goscopeIsAllocating() { return }"},
				{function: "freeSpecial", prologue: "if goscopeFreeOwn(s, p) { return }"},
				{function: "traceInitReadCPU", call: "newProfBuf", standIn: "goscopeNewTracerProfBuf", count: 2},
				{function: "traceAdvance", call: "append", standIn: "goscopeAppendStatus", count: 1},
				{function: "traceAdvance", call: "forEachGRace", standIn: "goscopeVisitForTracer", count: 1},
				{function: "traceWriter.event", call: "traceClockNow", standIn: "w.goscopeEventTime", count: 1},
				{function: "traceWriter.refill", call: "traceClockNow", standIn: "w.goscopeBatchTime", count: 1},
				{function: "dumpStacksRec", call: "makeTraceFrames", standIn: "goscopeTraceFrames", count: 1},

				{function: "timers.addHeap", call: "netpollGenericInit", standIn: "t.goscopeInitPoller", count: 1},
				{function: "ticksPerSecond", call: "timeSleep", standIn: "goscopeSleep", count: 1},
				{function: "schedEnableUser", prologue: "enable = enable && !goscopeFreeze.on.Load()"},
				{function: "schedEnabled", prologue: "if goscopeIsExempt(gp) { return true }"},

				{function: "traceLocker.GoStart", prologue: "goscopeNowIs(tl.mp.curg, goscopeRunning)"},
				{function: "traceLocker.GoStop", prologue: "goscopeNowIs(tl.mp.curg, goscopeRunnable)"},
				{function: "traceLocker.GoPark", prologue: "goscopeNowIs(tl.mp.curg, goscopeBlocked)"},
				{function: "traceLocker.GoUnpark", prologue: "goscopeNowIs(gp, goscopeRunnable)"},
				{
					function: "traceLocker.GoSwitch",
					prologue: "goscopeNowIs(tl.mp.curg, goscopeBlocked); goscopeNowIs(nextg, goscopeRunning)",
				},
				{function: "traceLocker.GoSysCall", prologue: "goscopeNowIs(tl.mp.curg, goscopeInSyscall)"},
				{function: "traceLocker.GoSysExit", prologue: "goscopeAfterSyscall(tl.mp.curg, lostP)"},

				{function: "gcTrigger.test", prologue: "goscopeCheckHeapSize()"},
				{function: "signal_recv", call: "atomic.Xchg", standIn: "goscopeTakeSignals", count: 1},
				{function: "traceClockNow", call: "nanotime", standIn: "goscopeNow", count: 1},
				{function: "traceLocker.STWStart", prologue: "if goscopeIsPausing() { return }"},
				{function: "traceLocker.STWDone", prologue: "if goscopeIsPausing() { return }"},
				{function: "sigprof", prologue: "if goscopePause.on.Load() { return }"},
				{function: "blockevent", prologue: "cycles = goscopeWithoutPause(cycles)"},
				{function: "mutexevent", prologue: "cycles = goscopeWithoutPause(cycles)"},

				{function: "queuefinalizer", prologue: "if goscopeRec.dropFinalizers.Load() { return }"},
				{function: "cleanupQueue.enqueue", prologue: "if goscopeRec.dropFinalizers.Load() { return }"},
			},
		},
		"runtime/trace": {
			files: []string{"_full/annotations.go"},
			edits: []edit{{function: "IsEnabled", prologue: "if goscopeTracing() { return true }"}},
		},
		"net/http": {
			files: []string{"_full/route_http.go"},
			edits: []edit{{
				function: "ServeMux.ServeHTTP", call: "h.ServeHTTP", count: 1,
				before: "if r.pat != nil { GoscopeRoute(r.Method, r.pat.str) }",
			}},
		},
		"os": {files: []string{"_full/cputime.go"}},
		"syscall": {
			files: []string{"_full/kill_linux.go"},
			edits: []edit{{function: "Kill", prologue: "goscopeBeforeKill(pid, sig)", system: "linux"}},
		},
		"testing": {
			files: []string{"_full/tests.go"},
			edits: []edit{
				{
					function: "tRunner",
					prologue: `runtime.GoscopeCountTest("test", t.name); goscopePhase := uint64(goscopeTestBegins)`,
				},
				{function: "fRunner", prologue: `runtime.GoscopeCountTest("test", f.name)`},
				{function: "B.run1", prologue: `runtime.GoscopeCountTest("test", b.name)`},
				{function: "InternalExample.processRunResult", prologue: `runtime.GoscopeCountTest("test", eg.Name)`},
				{function: "common.SkipNow", prologue: `runtime.GoscopeCountTest("test-skipped", c.name)`},
				{function: "matcher.fullName", prologue: "defer goscopeMatched(c, &name, &ok)"},

				{function: "tRunner", call: "t.resetRaces", count: 1, before: "goscopeBeginTest(t, goscopePhase, fn)"},
				{function: "tRunner", call: "t.checkRaces", count: 2, before: "goscopeEndTest(t, goscopePhase)"},
				{
					function: "tRunner", call: "running.Store", count: 1,
					before: "goscopePhase = goscopeTestCleansUp; goscopeBeginTest(t, goscopePhase, nil)",
				},
				{function: "T.Parallel", call: "t.checkRaces", count: 1, before: "goscopePauseTest()"},
				{
					function: "T.Parallel", call: "running.Store", count: 1,
					before: "goscopeBeginTest(t, goscopeTestHasItsTurn, nil)",
				},
				{function: "B.ResetTimer", prologue: "goscopeResetTimer(b)"},
				{function: "B.ResetTimer", call: "highPrecisionTimeNow", count: 1, before: "goscopeStartTimer(b)"},
				{function: "B.StartTimer", call: "highPrecisionTimeNow", count: 1, before: "goscopeStartTimer(b)"},
				{function: "B.StopTimer", call: "runtime.ReadMemStats", count: 1, before: "goscopeStopTimer(b)"},
				{function: "B.doBench", prologue: "defer goscopeReportBenchmark(b)"},
			},
		},
	},
	Portable: {
		"os": {
			files: slices.Concat(tracingFiles, []string{"_portable/in_os.go", "_portable/timer_linux.go"}),
			edits: []edit{{function: "Exit", prologue: `goscopeRecorderTell("exit")`}},
		},
		"main": {
			files: slices.Concat([]string{hookFile, parserFile}, profilingFiles),
			edits: []edit{{function: "main", prologue: `defer goscopeRecorderTell("exit")`, optional: true}},
		},
		"syscall": {
			files: []string{hookFile},
			edits: []edit{{function: "Exec", prologue: `goscopeRecorderTell("exec")`, optional: true}},
		},
		"runtime/trace": {
			files: []string{hookFile},
			edits: []edit{
				{function: "IsEnabled", prologue: `if goscopeRecorderTell("is-tracing") { return true }`},
				{function: "Start", prologue: `goscopeRecorderTell("guest")`},
				{function: "FlightRecorder.Start", prologue: `goscopeRecorderTell("guest")`, optional: true},
			},
		},
		"runtime/pprof": {
			files: []string{hookFile, "_portable/pprof.go"},
			edits: []edit{
				{function: "StartCPUProfile", prologue: "goscopeRecorderYieldCPU()"},
				{
					function: "StartCPUProfile", call: "runtime.SetCPUProfileRate",
					standIn: "goscopeRecorderSetCPURate", count: 1,
				},
			},
		},
	},
	MainOnly: {
		"main": {
			files: slices.Concat(tracingFiles, []string{"_portable/in_main.go"}, profilingFiles),
			edits: []edit{{function: "main", prologue: `defer goscopeRecorderTell("exit")`, optional: true}},
		},
	},
}
