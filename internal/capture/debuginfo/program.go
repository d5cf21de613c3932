// Package debuginfo tells from an executable what a Go process's variables are called, where they are, and their types.
package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"
	"github.com/go-delve/delve/pkg/dwarf/loclist"
	"github.com/go-delve/delve/pkg/dwarf/op"
)

// Word is the size of a pointer.
const Word = 8

// Program describes one process of an executable.
type Program struct {
	// Globals are in order of address. They have no types if there is only a table of symbols.
	Globals []Global

	data      *dwarf.Data
	slide     uint64 // from the executable's addresses to the process's
	functions []function
	locations loclist.Reader
	addresses *godwarf.DebugAddrSection

	runtimeTypes map[uint64]dwarf.Offset // by their address in the process
	types        map[dwarf.Offset]*Type
	closures     map[uint64]*Type
	locals       map[uint64][]Local
	named        map[string]dwarf.Offset // types
	inlined      map[string]bool         // functions, by their last name
	source
}

// Global is a variable of a package.
type Global struct {
	Name          string
	Address, Size uint64
	Type          *Type
}

type function struct {
	entry, end uint64
	offset     dwarf.Offset
	unit       *dwarf.Entry
}

// Layout is where a process has runtime.firstmoduledata and its types.
type Layout struct{ Module, Types uint64 }

const moduleSymbol = "runtime.firstmoduledata"

// ErrNoDWARF says that an executable was linked without debug information.
var ErrNoDWARF = errors.New("it has no debug information")

// Open reads an executable. Beside an error, it returns what it could find out.
func Open(path string, layout Layout) (*Program, error) {
	p := &Program{
		runtimeTypes: map[uint64]dwarf.Offset{}, types: map[dwarf.Offset]*Type{},
		closures: map[uint64]*Type{}, locals: map[uint64][]Local{},
		named: map[string]dwarf.Offset{}, inlined: map[string]bool{}, source: newSource(),
	}
	err := p.readFile(path, layout)
	if i := slices.IndexFunc(p.Globals, func(g Global) bool { return g.Name == moduleSymbol }); i >= 0 {
		p.slide = layout.Module - p.Globals[i].Address
	}
	for i := range p.Globals {
		p.Globals[i].Address += p.slide
	}
	slices.SortFunc(p.Globals, func(a, b Global) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(p.functions, func(a, b function) int { return cmp.Compare(a.entry, b.entry) })
	return p, err
}

func (p *Program) readFile(path string, layout Layout) error {
	if file, err := macho.Open(path); err == nil {
		defer file.Close()
		section := func(name string) ([]byte, error) { return godwarf.GetDebugSectionMacho(file, name) }
		return p.readDWARF(file.DWARF, section, layout)
	}
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	section := func(name string) ([]byte, error) { return godwarf.GetDebugSectionElf(file, name) }
	err = p.readDWARF(file.DWARF, section, layout)
	if len(p.Globals) == 0 {
		symbols, _ := file.Symbols() // a stripped file has none
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && s.Size > 0 {
				p.Globals = append(p.Globals, Global{Name: s.Name, Address: s.Value, Size: s.Size})
			}
		}
	}
	return err
}

func (p *Program) readDWARF(
	open func() (*dwarf.Data, error), section func(name string) ([]byte, error), layout Layout,
) (err error) {
	if _, missing := section("abbrev"); missing != nil {
		return ErrNoDWARF
	}
	p.data, err = open()
	if err != nil {
		return err
	}
	// A file has the sections of DWARF 4 or of 5.
	old, _ := section("loc")
	p.locations = loclist.NewDwarf2Reader(old, Word)
	if lists, _ := section("loclists"); len(lists) > 0 {
		addresses, _ := section("addr")
		p.locations, p.addresses = loclist.NewDwarf5Reader(lists), godwarf.ParseAddr(addresses)
	}
	return p.index(layout)
}

func (p *Program) index(layout Layout) error {
	const languageGo = 0x16
	var unit *dwarf.Entry
	for entries := p.data.Reader(); ; {
		e, err := entries.Next()
		if e == nil {
			return err
		}
		switch {
		case e.Tag == dwarf.TagCompileUnit && number(e, dwarf.AttrLanguage) == languageGo:
			unit = e
			continue
		case e.Tag == dwarf.TagSubprogram:
			if ranges, _ := p.data.Ranges(e); len(ranges) > 0 { // one that is only inlined has none
				p.functions = append(p.functions, function{ranges[0][0], ranges[0][1], e.Offset, unit})
			}
		case e.Tag == dwarf.TagVariable:
			if code, _ := e.Val(dwarf.AttrLocation).([]byte); len(code) == 1+Word && code[0] == byte(op.DW_OP_addr) {
				t := p.typeIn(e, dwarf.AttrType)
				p.Globals = append(p.Globals, Global{nameOf(e), binary.LittleEndian.Uint64(code[1:]), t.Size, t})
			}
		case number(e, godwarf.AttrGoRuntimeType) != 0:
			p.runtimeTypes[layout.Types+number(e, godwarf.AttrGoRuntimeType)] = e.Offset
		}
		if e.Val(godwarf.AttrGoKind) != nil {
			p.named[nameOf(e)] = e.Offset
		} else if e.Val(dwarf.AttrInline) != nil {
			name, _, _ := strings.Cut(nameOf(e), "[")
			p.inlined[name[strings.LastIndexByte(name, '.')+1:]] = true
		}
		entries.SkipChildren()
	}
}

// functionAt takes an address in the process.
func (p *Program) functionAt(pc uint64) (f function, ok bool) {
	pc -= p.slide
	i, _ := slices.BinarySearchFunc(p.functions, pc, func(f function, pc uint64) int {
		return cmp.Compare(f.end-1, pc)
	})
	if i == len(p.functions) || pc < p.functions[i].entry {
		return function{}, false
	}
	return p.functions[i], true
}

func nameOf(e godwarf.Entry) string {
	name, _ := e.Val(dwarf.AttrName).(string)
	return name
}

func number(e godwarf.Entry, attribute dwarf.Attr) uint64 {
	if n, ok := e.Val(attribute).(int64); ok {
		return uint64(n)
	}
	n, _ := e.Val(attribute).(uint64)
	return n
}
