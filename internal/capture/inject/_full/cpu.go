package runtime

import "internal/runtime/atomic"

// goscopeCPU keeps the profiling timer running for the trace's CPU samples,
// while cpuprof, and with it the pprof profile, stays the program's own.
var goscopeCPU struct {
	hz        int32 // the recorder's rate, or 0; guarded by cpuprof.lock
	traceOnly atomic.Bool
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
	if hz == 0 {
		hz = goscopeCPU.hz
	} else if goscopeRec.on && hz != goscopeCPU.hz {
		goscopeLog("cpu-rate", int64(hz), "")
	}
	setcpuprofilerate(hz)
}

// goscopeProfileRate is the rate of the program's own profile, 0 if it has none.
func goscopeProfileRate() int32 {
	if goscopeCPU.traceOnly.Load() {
		return 0
	}
	return prof.hz.Load()
}
