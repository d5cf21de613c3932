package gobin

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// Body is the places to probe in one piece of machine code. The stack pointer
// is the same at Entry and at every exit.
type Body struct {
	Symbol     string
	Start, End uint64
	// Entry runs once a call, after the stack check.
	Entry uint64
	// Stepped says that the kernel must single-step the instruction at Entry, which
	// costs a second trap. It emulates the PUSH that begins a frame.
	Stepped bool
	// Exits are each RET and each jump to another function.
	Exits    []uint64
	TailJump bool
	// Loops says that a loop leads back to Entry.
	Loops bool
	// Assembly may use R14, where Go code keeps the goroutine, for anything.
	Assembly bool
	// Untimed says why Entry is of no use, so that calls can only be counted at Exits.
	Untimed string
}

func (l *listing) body(stackGrowers map[uint64]bool) (Body, error) {
	flags := l.record[recordFlags]
	body := Body{Symbol: l.symbol, Start: l.address, End: l.end, Assembly: flags&flagAssembly != 0}
	// The call that grows the stack comes after the function's own code, and jumps back to its start.
	grow := slices.IndexFunc(l.instructions, func(in instruction) bool {
		return in.Op == x86asm.CALL && stackGrowers[in.target]
	})
	switch {
	case flags&(flagTopFrame|flagWritesSP) != 0:
		return body, errors.New("it switches stacks")
	case grow < 0 && strings.HasPrefix(l.symbol, "runtime."):
		return body, errors.New("it is a part of the runtime that may run without a goroutine")
	}
	first, restart := 0, -1
	if grow >= 0 {
		first = 1 + slices.IndexFunc(l.instructions[:grow], func(in instruction) bool { return in.Op == x86asm.JBE })
		restart = grow + slices.IndexFunc(l.instructions[grow:], func(in instruction) bool {
			return in.Op == x86asm.JMP
		})
		if first == 0 || restart < grow || l.instructions[first].frame != 0 {
			return body, errors.New("its stack check has an unknown form")
		}
	}
	// The kernel may turn a probed NOP into a call, which Go's stack scans would not understand.
	for l.instructions[first].Op == x86asm.NOP && first+1 < len(l.instructions) {
		first++
	}
	entry := l.instructions[first]
	body.Entry, body.Stepped = entry.address, entry.Op != x86asm.PUSH
	for i, in := range l.instructions {
		memory, _ := in.Args[0].(x86asm.Mem)
		indirect := in.Op == x86asm.JMP && in.target == 0
		switch {
		case in.Op == x86asm.CALL:
			if body.Assembly {
				body.Untimed = "it is assembly code that calls other functions"
			}
		case indirect && body.Assembly:
			return body, errors.New("it jumps to a computed address")
		case indirect && memory.Scale == 8: // a switch statement's table
		case l.holds(in.target):
			if i != restart && in.target <= entry.address {
				body.Loops, body.Untimed = true, "it begins with a loop"
			}
		case in.Op == x86asm.RET || in.Op == x86asm.JMP:
			if in.frame != 0 {
				return body, errors.New("it leaves without removing its frame")
			}
			body.Exits = append(body.Exits, in.address)
			body.TailJump = body.TailJump || in.Op == x86asm.JMP
		case in.target != 0:
			return body, errors.New("it leaves by a conditional jump")
		}
	}
	switch {
	case slices.Contains(body.Exits, body.Entry):
		body.Untimed = "it is a single instruction"
	case entry.Op == x86asm.INT,
		slices.Contains([]byte{0xf0, 0xc4, 0xc5, 0x62, 0x64}, entry.firstByte): // LOCK, VEX, EVEX, FS
		body.Untimed = "the kernel cannot safely step over its first instruction"
	}
	if body.Untimed != "" && len(body.Exits) == 0 {
		return body, errors.New("it never returns, and " + body.Untimed)
	}
	return body, nil
}
