package pprof

// goscopeRecorderYieldCPU frees the CPU profiler for the program. The runtime
// starts no new profile until the last one has been read to its end.
func goscopeRecorderYieldCPU() {
	if goscopeRecorderTell("cpu-profile") {
		for eof := false; !eof; {
			_, _, eof = readProfile()
		}
	}
}
