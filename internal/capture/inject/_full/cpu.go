package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// goscopeCPU keeps the profiling timer running for the recorder's samples,
// while cpuprof, and with it the pprof profile, stays the program's own.
var goscopeCPU struct {
	hz        int32 // the recorder's rate, or 0; guarded by cpuprof.lock
	traceOnly atomic.Bool

	samples   *profBuf // nil if none are wanted
	outsideGo atomic.Uint32
}

// goscopeCPULabels has a place for each sample that waits to be sent, where the garbage collector sees it.
var goscopeCPULabels [1 << 13]unsafe.Pointer

// goscopeInitCPUSamples makes room for some seconds of samples: on busy processors, their reader waits that long.
func goscopeInitCPUSamples() {
	const wordsPerSample, seconds = 32, 8
	if goscopeOrder.cpuHz == 0 || goscopeCPU.samples != nil {
		goscopeDropCPUSamples()
		return
	}
	samples := 64
	for samples < seconds*int(goscopeOrder.cpuHz)*int(numCPUStartup) && samples < len(goscopeCPULabels) {
		samples *= 2
	}
	goscopeCPU.samples = goscopeNewProfBuf(1, goscopeMake[uint64](samples*wordsPerSample), goscopeCPULabels[:samples])
}

// goscopeDropCPUSamples forgets those from between two windows, when the program may have profiled itself.
func goscopeDropCPUSamples() {
	goscopeCPU.outsideGo.Store(0)
	for more := goscopeCPU.samples != nil; more; {
		words, _, _ := goscopeCPU.samples.read(profBufNonBlocking)
		more = len(words) > 0
	}
}

// goscopeAddCPUSample runs in the signal handler.
func goscopeAddCPUSample(labels *unsafe.Pointer, stack []uintptr) {
	for !prof.signalLock.CompareAndSwap(0, 1) {
		osyield()
	}
	if hz := [1]uint64{uint64(prof.hz.Load())}; hz[0] != 0 {
		goscopeCPU.samples.write(labels, 0, hz[:], stack)
	}
	prof.signalLock.Store(0)
}

func goscopeSetSampling(on bool) {
	lock(&cpuprof.lock)
	goscopeCPU.hz = 0
	if on {
		goscopeCPU.hz = int32(goscopeOrder.cpuHz)
	}
	if !cpuprof.on {
		goscopeSetProfileRate(0)
	}
	unlock(&cpuprof.lock)
}

// goscopeSetProfileRate stands in for setcpuprofilerate in SetCPUProfileRate.
func goscopeSetProfileRate(hz int32) {
	goscopeCPU.traceOnly.Store(hz == 0)
	rate := hz
	if hz == 0 {
		rate = goscopeCPU.hz
	} else if goscopeCPU.hz != 0 && hz != goscopeCPU.hz {
		goscopeLog("cpu-rate", int64(hz), "")
	}
	setcpuprofilerate(rate)
	goscopeSetProcessTimer(hz)
}

// goscopeProfileRate is the rate of the program's own profile, 0 if it has none.
func goscopeProfileRate() int32 {
	if goscopeCPU.traceOnly.Load() {
		return 0
	}
	return prof.hz.Load()
}
