package tracetest

import (
	"time"
)

// Seeds returns small traces that hold every kind of event between them, for a fuzzer to start from.
func Seeds() [][]byte {
	const µs = time.Microsecond
	s := NewSim(2).Found(2, Waiting, "main.w").Found(3, Syscall, "main.s").Found(4, Runnable, "")
	s.At(20*µs).Task(1, 1, "t").Region(1, 1, "r", "main.f:1").Go(1, 5, "sync.(*WaitGroup).Go.func1", "main.f:2").
		Run(5, 1).Sample(5, "main.g:3")
	s.Note(5, "UserLog", 1, "c", "m", Stack("")).Syscall(5, "main.g:4").At(50*µs).Steal(5).Return(3).Run(4, 1).
		EndRegion(4, 0, "o", "")
	s.GC(1).Pause(1, "p", "", 30*µs).Assist(1, "main.f:5").Note(4, "GoLabel", "GC (dedicated)").Note(1, "HeapAlloc", 5).
		Note(1, "HeapGoal", 9)
	s.NextGeneration().At(200*µs).Note(1, "GCMarkAssistActive", 1).Assist(1, "").GC(1).
		Note(1, "GCSweepBegin", Stack("")).Note(1, "GCSweepEnd", 1, 1)
	s.Switch(4, 2).Block(2, "select", "main.w").Wake(1, 2, "main.f:6").Return(5).Run(5, 1).EndTask(5, 1).Exit(5).Idle(1)
	s.EndRegion(1, 1, "r", "").Preempt(1, "main.f:7")
	whole := s.Bytes()
	callback := Assemble(`Trace Go1.23
		EventBatch 1 1 1
		GoCreateSyscall 1 4
		ProcStatus 1 0 2
		ProcStart 1 0 1
		GoSyscallEndBlocked 1
		GoStart 1 4 1
		GoCreateBlocked 1 5 0 0
		GoSyscallBegin 1 2 0
		GoDestroySyscall 1
		ProcSteal 1 0 3 1
		GoCreateSyscall 1 4
		EventBatch 1 2 1
		Frequency 15625000
		EventBatch 1 2 1
		Stacks
		EventBatch 1 2 1
		Strings`)
	// Format 1.21: a batch, the frequency, and a goroutine that is created, runs and ends.
	legacy := []byte("go 1.21 trace\x00\x00\x00" +
		"\x41\x00\x01\x02\x64\x45\x01\x01\xcd\x04\x01\x01\x00\x00\x84\x01\x02\x00\x8e\x01\x01\x01\x0f\x01")
	return [][]byte{whole, callback, legacy}
}
