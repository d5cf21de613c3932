package syscall

import "runtime"

func goscopeBeforeKill(pid int, sig Signal) {
	if pid != 1 && pid == Getpid() { // the kernel drops such signals to a container's first process
		runtime.GoscopeBeforeOwnSignal(uint32(sig))
	}
}
