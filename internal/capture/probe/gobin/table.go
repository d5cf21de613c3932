package gobin

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
)

// Words of the runtime's moduledata.
const (
	moduleNames       = 1
	modulePCTables    = 10
	moduleRecords     = 13
	moduleIndex       = 16
	moduleText        = 22
	moduleFuncData    = 40
	moduleFuncData127 = 43
)

// Offsets in a function's record, and the bits of its flags.
const (
	recordName      = 4
	recordSP        = 16
	recordLines     = 24
	recordPCTables  = 28
	recordStartLine = 36
	recordKind      = 40
	recordFlags     = 41
	recordFuncDatas = 43
	recordSize      = 44

	flagTopFrame = 1
	flagWritesSP = 2
	flagAssembly = 4
)

// function is one piece of machine code. debug/gosym gives no flags, stack
// depths or inline trees.
type function struct {
	symbol  string
	address uint64
	record  []byte
}

func (f function) field(offset int) uint32 { return le.Uint32(f.record[offset:]) }

func (b *Binary) readFunctions(module []byte) error {
	b.names, b.pcTables = b.at(word(module, moduleNames)), b.at(word(module, modulePCTables))
	switch {
	case b.olderThan("go1.27"):
		b.funcData = word(module, moduleFuncData)
	case b.olderThan("go1.28"):
		b.funcData = word(module, moduleFuncData127)
	}
	records, index := b.at(word(module, moduleRecords)), b.at(word(module, moduleIndex))
	count := word(module, moduleIndex+1) // with one entry for the end
	if count < 2 || count > uint64(len(index)/8) {
		return errDamaged
	}
	for i := range count - 1 {
		f := function{address: word(module, moduleText) + uint64(le.Uint32(index[8*i:]))}
		f.record = from(records, uint64(le.Uint32(index[8*i+4:])))
		if len(f.record) < recordSize || f.field(0) != le.Uint32(index[8*i:]) || b.at(f.address) == nil {
			return errDamaged
		}
		f.symbol = b.name(f.field(recordName))
		b.funcs = append(b.funcs, f)
	}
	return nil
}

func (b *Binary) name(offset uint32) string {
	name, _, _ := bytes.Cut(from(b.names, uint64(offset)), []byte{0})
	return string(name)
}

// runs yields each stretch of a table of values by instruction: the offset at
// which it ends, and its value.
func (b *Binary) runs(table uint32) iter.Seq2[int, int] {
	return func(yield func(end, value int) bool) {
		data, end, value := from(b.pcTables, uint64(table)), 0, -1
		for table != 0 {
			change, n := binary.Varint(data)
			if n <= 0 || change == 0 && end > 0 {
				return
			}
			length, m := binary.Uvarint(data[n:])
			if m <= 0 || length > math.MaxInt32 {
				return
			}
			data, end, value = data[n+m:], end+int(length), value+int(change)
			if !yield(end, value) {
				return
			}
		}
	}
}

// inlinedIn returns the name offset of each call that was inlined into f.
func (b *Binary) inlinedIn(f function) (names []uint32) {
	const indexTable, treeData, nodeSize = 2, 3, 16
	tables := int(f.field(recordPCTables))
	treeAt := recordSize + 4*(tables+treeData)
	if b.funcData == 0 || tables <= indexTable || f.record[recordFuncDatas] <= treeData ||
		len(f.record) < treeAt+4 || f.field(treeAt) == math.MaxUint32 {
		return nil
	}
	last := -1
	for _, node := range b.runs(f.field(recordSize + 4*indexTable)) {
		last = max(last, node)
	}
	tree := b.at(b.funcData + uint64(f.field(treeAt)))
	for i := 0; i <= last && i < len(tree)/nodeSize; i++ {
		names = append(names, le.Uint32(tree[i*nodeSize+4:]))
	}
	return names
}

// KnowsInlining reports whether the binary's inline trees could be found.
func (b *Binary) KnowsInlining() bool { return b.funcData != 0 }

// Morestack returns the address of the code that a failed stack check ends up in.
func (b *Binary) Morestack() (address uint64) {
	for _, f := range b.funcs {
		if f.symbol == "runtime.morestack" && f.record[recordFlags]&flagAssembly != 0 {
			address = f.address
		}
	}
	return address
}
