package probe

import "github.com/cilium/ebpf/asm"

// Offsets in the kernel's pt_regs, in Go's g, and in counters.
const (
	registerR14 = 8
	registerSP  = 152
	gStackTop   = 8

	countBegun     = 0
	countTimed     = 8
	countTotal     = 16
	countUnmatched = 24
)

// The program's stack. Function, owner and depth are the key of an open call;
// duration, start and function are the record of a finished one.
const (
	slotDuration = -40
	slotStart    = -32
	slotFunc     = -24
	slotOwner    = -16
	slotDepth    = -8
	slotZero     = -48

	keySize    = 24
	recordSize = 24
)

// instructions is the program that runs at every site.
//
// A call is known by its goroutine, which stays when the thread changes, and
// its distance from the top of the stack, which stays when the stack moves.
// Assembly code that calls nothing keeps its thread and its stack.
func (s *session) instructions() asm.Instructions {
	const (
		regs, cookie, counts, now = asm.R6, asm.R7, asm.R8, asm.R9
		noWakeup                  = 1 // the reader polls, which spares each call an interrupt
	)
	pointer := func(r asm.Register, slot int32) asm.Instructions {
		return asm.Instructions{asm.Mov.Reg(r, asm.RFP), asm.Add.Imm(r, slot)}
	}
	var program asm.Instructions
	emit := func(instructions ...asm.Instruction) { program = append(program, instructions...) }
	load := func(to, base asm.Register, offset int16) asm.Instruction {
		return asm.LoadMem(to, base, offset, asm.DWord)
	}
	store := func(slot int16, r asm.Register) asm.Instruction { return asm.StoreMem(asm.RFP, slot, r, asm.DWord) }
	onMap := func(label string, fd int, slot int32, rest ...asm.Instruction) {
		emit(asm.LoadMapPtr(asm.R1, fd).WithSymbol(label))
		emit(pointer(asm.R2, slot)...)
		emit(rest...)
	}
	add := func(counter int16, r asm.Register) asm.Instruction {
		return asm.AddAtomic.Mem(counts, r, asm.DWord, counter)
	}
	increment := func(label string, counter int16) {
		emit(asm.Mov.Imm(asm.R1, 1).WithSymbol(label), add(counter, asm.R1))
	}

	emit(asm.Mov.Reg(regs, asm.R1), asm.FnGetAttachCookie.Call(), asm.Mov.Reg(cookie, asm.R0),
		asm.RSh.Imm(asm.R0, siteBits), store(slotFunc, asm.R0),
		asm.Mov.Imm(asm.R0, 0), store(slotZero, asm.R0))
	onMap("", s.enabled.FD(), slotZero, asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, "done"),
		load(asm.R0, asm.R0, 0), asm.JEq.Imm(asm.R0, 0, "done"))
	onMap("", s.counters.FD(), slotFunc, asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, "done"),
		asm.Mov.Reg(counts, asm.R0))
	emit(asm.JSet.Imm(cookie, siteCountOnly, "begun"),
		asm.FnKtimeGetNs.Call(), asm.Mov.Reg(now, asm.R0),
		asm.JSet.Imm(cookie, siteByThread, "thread"),
		load(asm.R3, regs, registerR14), store(slotOwner, asm.R3), asm.Add.Imm(asm.R3, gStackTop),
		asm.Mov.Imm(asm.R2, 8))
	emit(pointer(asm.R1, slotDepth)...)
	emit(asm.FnProbeReadUser.Call(), asm.JEq.Imm(asm.R0, 0, "goroutine"),
		asm.JSet.Imm(cookie, siteExit, "unmatched"), asm.Ja.Label("begun"),
		asm.FnGetCurrentPidTgid.Call().WithSymbol("thread"), store(slotOwner, asm.R0),
		asm.Mov.Imm(asm.R1, 0), asm.Ja.Label("depth"),
		load(asm.R1, asm.RFP, slotDepth).WithSymbol("goroutine"),
		load(asm.R2, regs, registerSP).WithSymbol("depth"), asm.Sub.Reg(asm.R1, asm.R2), store(slotDepth, asm.R1),
		asm.JSet.Imm(cookie, siteExit, "exit"), store(slotStart, now))

	// This replaces what a call that panicked left at the same depth.
	onMap("", s.open.FD(), slotFunc, append(pointer(asm.R3, slotStart), asm.Mov.Imm(asm.R4, 0),
		asm.FnMapUpdateElem.Call())...)
	increment("begun", countBegun)
	emit(asm.Ja.Label("done"))

	onMap("exit", s.open.FD(), slotFunc, asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, "unmatched"),
		load(asm.R1, asm.R0, 0), store(slotStart, asm.R1), asm.Sub.Reg(now, asm.R1), store(slotDuration, now),
		add(countTotal, now))
	increment("", countTimed)
	onMap("", s.open.FD(), slotFunc, asm.FnMapDeleteElem.Call())
	onMap("", s.finished.FD(), slotDuration, asm.Mov.Imm(asm.R3, recordSize), asm.Mov.Imm(asm.R4, noWakeup),
		asm.FnRingbufOutput.Call(), asm.Ja.Label("done"))

	increment("unmatched", countUnmatched)
	emit(asm.Mov.Imm(asm.R0, 0).WithSymbol("done"), asm.Return())
	return program
}
