package stack

import "strings"

// WaitsForLock reports whether the stack of a blocked goroutine is in a Mutex or RWMutex.
func (s Stack) WaitsForLock() bool {
	return s.Library().Calls("sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).")
}

// IsLocker reports whether a frame is the method by which a sync.Locker, or a lock for readers, is taken.
func (f Frame) IsLocker() bool {
	i := strings.LastIndex(f.Func, ").")
	return i >= 0 && Locks(f.Func[i+len(")."):])
}

// Locks reports whether a method has the name of one that takes a lock.
func Locks(method string) bool { return method == "Lock" || method == "RLock" }

// WaitsForOnce reports whether the stack is in a sync.Once, whose lock the first caller holds.
func (s Stack) WaitsForOnce() bool { return s.Calls("sync.(*Once).") }

// InKernel reports whether the stack is in a system call.
func (s Stack) InKernel() bool {
	return s.Calls("syscall.Syscall", "syscall.RawSyscall", "syscall.syscall", "internal/runtime/syscall",
		"runtime/internal/syscall")
}

// InExitHooks reports whether the stack is in the hooks that run as a program ends.
func (s Stack) InExitHooks() bool { return s.Has("runtime.runExitHooks") }
