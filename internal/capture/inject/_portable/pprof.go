package pprof

import "runtime"

// goscopeRecorderYieldCPU frees the CPU profiler for the program. The runtime
// starts no new profile until the last one has been read to its end.
func goscopeRecorderYieldCPU() {
	if goscopeRecorderTell("cpu-profile") {
		for eof := false; !eof; {
			_, _, eof = readProfile()
		}
	}
}

// goscopeRecorderSetCPURate lets the recorder's own profile go on with the samples that it has taken from the start.
func goscopeRecorderSetCPURate(hz int) {
	if !goscopeRecorderTell("cpu-rate") {
		runtime.SetCPUProfileRate(hz)
	}
}
