package trace

// State is what a goroutine is doing. Every instant of its life is in exactly
// one state, so the times in all states add up to its lifetime.
type State uint8

// The states.
const (
	// NotExist comes before creation and after exit. The goroutine of a C
	// thread is also in it between that thread's calls into Go.
	NotExist State = iota

	Running     // executing its own code
	Assisting   // executing, made to mark for the GC because it allocates
	Sweeping    // executing, sweeping for the GC
	Marking     // executing as a dedicated or fractional GC worker
	MarkingIdle // executing as a GC worker on a processor with nothing else to do

	Runnable // waiting for a processor

	Syscall        // in a system call or in C, holding a processor
	SyscallBlocked // the same, after the processor was taken away

	// The states from here on are the reasons for being blocked.

	BlockedUnknown // since before the trace began, or for a reason that it does not give
	BlockedForever
	BlockedNetwork
	BlockedSelect
	BlockedCond
	BlockedSync
	BlockedChanSend
	BlockedChanReceive
	BlockedAssist
	BlockedSweeper
	BlockedSystem
	BlockedPreempted
	BlockedDebugCall
	BlockedUntilGCEnds
	BlockedSleep
	BlockedWeakPointer
	BlockedSynctest
	BlockedCoroutine

	// NumStates is the number of states.
	NumStates = iota
)

var stateNames = [NumStates]string{
	NotExist:           "not exist",
	Running:            "running",
	Assisting:          "GC assist",
	Sweeping:           "GC sweep",
	Marking:            "GC mark",
	MarkingIdle:        "GC idle mark",
	Runnable:           "runnable",
	Syscall:            "syscall",
	SyscallBlocked:     "blocked syscall",
	BlockedUnknown:     "unknown",
	BlockedForever:     "forever",
	BlockedNetwork:     "network",
	BlockedSelect:      "select",
	BlockedCond:        "sync.(*Cond).Wait",
	BlockedSync:        "sync",
	BlockedChanSend:    "chan send",
	BlockedChanReceive: "chan receive",
	BlockedAssist:      "GC mark assist wait for work",
	BlockedSweeper:     "GC background sweeper wait",
	BlockedSystem:      "system goroutine wait",
	BlockedPreempted:   "preempted",
	BlockedDebugCall:   "wait for debug call",
	BlockedUntilGCEnds: "wait until GC ends",
	BlockedSleep:       "sleep",
	BlockedWeakPointer: "GC weak to strong wait",
	BlockedSynctest:    "synctest",
	BlockedCoroutine:   "coroutine",
}

// String names the state; a blocked state is named by its reason, as Go spells it.
func (s State) String() string { return stateNames[s] }

// Executing reports whether the goroutine runs Go code on a processor.
func (s State) Executing() bool { return s-Running <= MarkingIdle-Running }

// InSyscall reports whether the goroutine is in a system call or in C.
func (s State) InSyscall() bool { return s-Syscall <= SyscallBlocked-Syscall }

// Blocked reports whether the goroutine waits for something other than a processor.
func (s State) Blocked() bool { return s >= BlockedUnknown }

// StateSet is a set of states.
type StateSet uint32

// StatesWhere returns the set of states that pass a test, such as State.Blocked.
func StatesWhere(test func(State) bool) StateSet {
	var set StateSet
	for s := range State(NumStates) {
		if test(s) {
			set |= 1 << s
		}
	}
	return set
}

// Has reports whether s is in the set.
func (set StateSet) Has(s State) bool { return set>>(s%32)&1 != 0 }

var blockedByReason = func() map[string]State {
	m := map[string]State{}
	for s := BlockedUnknown; s < NumStates; s++ {
		m[s.String()] = s
	}
	return m
}()

func blockedState(reason []byte) State {
	return max(blockedByReason[string(reason)], BlockedUnknown)
}
