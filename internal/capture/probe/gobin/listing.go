package gobin

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// listing is a function's decoded code.
type listing struct {
	function
	end          uint64
	instructions []instruction
}

type instruction struct {
	x86asm.Inst
	address   uint64
	firstByte byte
	frame     int    // the bytes pushed since the function's start
	target    uint64 // of a direct jump or call
}

// disassemble decodes f. A breakpoint in the middle of an instruction would
// corrupt the program, so the result must agree with the compiler's tables.
func (b *Binary) disassemble(f function) (*listing, error) {
	l, code := &listing{function: f}, b.at(f.address)
	starts, offset := map[int]bool{}, 0
	undecodable := func(at int) error { return fmt.Errorf("its instruction at +%#x cannot be decoded", at) }
	for end, frame := range b.runs(f.field(recordSP)) {
		if end > len(code) {
			return nil, undecodable(offset)
		}
		for offset < end {
			inst, err := x86asm.Decode(code[offset:end], 64)
			if err != nil || inst.Op == 0 {
				return nil, undecodable(offset)
			}
			in := instruction{Inst: inst, address: f.address + uint64(offset), firstByte: code[offset], frame: frame}
			if rel, ok := inst.Args[0].(x86asm.Rel); ok {
				in.target = in.address + uint64(inst.Len) + uint64(rel)
			}
			starts[offset] = true
			if isOwnStatement(in.firstByte) {
				starts[offset+1] = true
			}
			l.instructions = append(l.instructions, in)
			offset += inst.Len
		}
	}
	if offset == 0 {
		return nil, errors.New("it is not Go code")
	}
	l.end = f.address + uint64(offset)
	for end := range b.runs(f.field(recordLines)) {
		if end < offset && !starts[end] {
			return nil, undecodable(end)
		}
	}
	for _, in := range l.instructions {
		if l.holds(in.target) && !starts[int(in.target-f.address)] {
			return nil, undecodable(int(in.target - f.address))
		}
	}
	return l, nil
}

// isOwnStatement reports whether a byte is LOCK or REP, which Go's assembler
// treats as instructions.
func isOwnStatement(prefix byte) bool { return prefix == 0xf0 || prefix == 0xf2 || prefix == 0xf3 }

func (l *listing) holds(address uint64) bool { return l.address <= address && address < l.end }

func (l *listing) leadsTo(address uint64) bool {
	return slices.ContainsFunc(l.instructions, func(in instruction) bool { return in.target == address })
}
