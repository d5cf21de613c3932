package debuginfo

import (
	"debug/dwarf"
	"regexp"
	"slices"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"github.com/goscope/goscope/internal/stack"
)

// Local is a variable that is in scope at some instruction.
type Local struct {
	// Func may be inlined into the frame's function. Name is "" for a result that has none.
	Func, Name string
	Type       *Type
	// InBlock says that it is declared inside a loop or a branch.
	InBlock bool
	// Line is that of its declaration, which may be still to come.
	Line int64
	// Pieces are those of its parts that are in the frame. The compiler may have put others in registers, or nowhere.
	Pieces     []Piece
	InRegister bool
}

// Piece is a part of a variable. It is At some distance from the frame's top, which is the caller's stack pointer.
type Piece struct {
	Offset, Size uint64
	At           int64
}

// Locals lists the variables at an address in the process: a function's before those of what is inlined into it.
func (p *Program) Locals(pc uint64) []Local {
	locals, known := p.locals[pc]
	if known {
		return locals
	}
	if f, tree := p.treeAt(pc); tree != nil {
		locals = p.localsIn(tree, nameOf(tree), f.unit, pc-p.slide, nil)
	}
	p.locals[pc] = locals
	return locals
}

func (p *Program) treeAt(pc uint64) (function, *godwarf.Tree) {
	f, ok := p.functionAt(pc)
	if !ok {
		return f, nil
	}
	tree, _ := godwarf.LoadTree(f.offset, p.data, 0) // a function that cannot be read has no names
	return f, tree
}

func (p *Program) localsIn(
	scope *godwarf.Tree, function string, unit *dwarf.Entry, pc uint64, around []uint64,
) []Local {
	var locals, inner, parts []Local
	around = append(slices.Clip(around), aroundInlined(scope, pc)...)
	for _, e := range scope.Children {
		switch {
		case e.Tag == dwarf.TagVariable || e.Tag == dwarf.TagFormalParameter:
			local := Local{Func: stack.WithoutTypeArguments(function), InBlock: scope.Tag == dwarf.TagLexDwarfBlock}
			local.Name, local.Type = p.variable(e)
			local.Line = int64(number(e, dwarf.AttrDeclLine))
			local.place(p.locationOf(e, unit, pc))
			switch {
			case local.Type.Kind == Scalar:
			case strings.Contains(local.Name, "."): // from Go 1.27 on, the slot of a variable's part is listed too
				local.Name = pointerPart.ReplaceAllString(local.Name, "")
				parts = append(parts, local)
			default:
				locals = append(locals, local)
			}
		case !e.ContainsPC(pc) && (e.Tag != dwarf.TagLexDwarfBlock || !slices.ContainsFunc(around, e.ContainsPC)):
		case e.Tag == dwarf.TagInlinedSubroutine:
			inner = append(inner, p.localsIn(e, nameOf(e), unit, pc, nil)...)
		default:
			inner = append(inner, p.localsIn(e, function, unit, pc, around)...)
		}
	}
	return slices.Concat(locals, inner, parts)
}

// aroundInlined returns the addresses beside the inlined call that an address is in.
// The compiler leaves such a call out of the block that makes it, so those stand for it.
func aroundInlined(scope *godwarf.Tree, pc uint64) (around []uint64) {
	for _, e := range scope.Children {
		if e.Tag == dwarf.TagInlinedSubroutine && e.ContainsPC(pc) {
			for _, r := range e.Ranges {
				around = append(around, r[0]-1, r[1])
			}
		}
	}
	return around
}

var pointerPart = regexp.MustCompile(`\.(ptr|data)$`)

// variable returns the name and the type that the source has. The compiler calls x "&x" if it moved it to the heap.
func (p *Program) variable(e godwarf.Entry) (string, *Type) {
	name, moved := strings.CutPrefix(nameOf(e), "&")
	t := p.typeIn(e, dwarf.AttrType)
	if moved && t.Kind == Pointer {
		t = &Type{Name: t.Elem.Name, Kind: Pointer, Size: Word, Elem: t.Elem}
	}
	if strings.IndexAny(name, "~.#") == 0 || name == "_" {
		name = ""
	}
	return name, t
}

func (p *Program) locationOf(e godwarf.Entry, unit *dwarf.Entry, pc uint64) (code []byte) {
	list, isList := e.Val(dwarf.AttrLocation).(int64)
	if !isList {
		code, _ = e.Val(dwarf.AttrLocation).([]byte)
		return code
	}
	addresses := p.addresses.GetSubsection(number(unit, dwarf.AttrAddrBase))
	if entry, _ := p.locations.Find(int(list), 0, number(unit, dwarf.AttrLowpc), pc, addresses); entry != nil {
		return entry.Instr
	}
	return nil
}

func (l *Local) place(code []byte) {
	const top = 1 << 40 // any address serves
	address, pieces, err := op.ExecuteStackProgram(op.DwarfRegisters{CFA: top, FrameBase: top}, code, Word, nil)
	if err == nil && pieces == nil {
		l.Pieces = []Piece{{Size: l.Type.Size, At: address - top}}
	}
	var offset uint64
	for _, piece := range pieces {
		if piece.Kind == op.AddrPiece {
			l.Pieces = append(l.Pieces, Piece{offset, uint64(piece.Size), int64(piece.Val) - top})
		}
		l.InRegister = l.InRegister || piece.Kind == op.RegPiece
		offset += uint64(piece.Size)
	}
}

// ClosureAt returns a struct of the variables that the function with this entry captures, or nil.
func (p *Program) ClosureAt(entry uint64) *Type {
	if f, ok := p.functionAt(entry); !ok || f.entry+p.slide != entry {
		return nil
	}
	t, known := p.closures[entry]
	if known {
		return t
	}
	if _, tree := p.treeAt(entry); tree != nil {
		t = p.closureOf(tree)
	}
	p.closures[entry] = t
	return t
}

func (p *Program) closureOf(function *godwarf.Tree) *Type {
	t := &Type{Name: nameOf(function), Kind: Struct}
	if receiver := p.receiverOf(t.Name); receiver != nil {
		t.Size, t.Fields = Word+receiver.Size, []Field{{Offset: Word, Type: receiver}}
	}
	for _, e := range function.Children {
		f := Field{Offset: number(e, godwarf.AttrGoClosureOffset)}
		if f.Offset == 0 {
			continue
		}
		f.Name, f.Type = p.variable(e)
		if !stack.InModule(t.Name, "") {
			f.Name = ""
		}
		t.Size, t.Fields = max(t.Size, f.Offset+f.Type.Size), append(t.Fields, f)
	}
	if t.Size == 0 {
		return nil
	}
	return t
}

var methodValue = regexp.MustCompile(`^(?:(.+\.)\(\*(.+)\)|(.+))\.\w+-fm$`)

// receiverOf returns the type that a method value holds, of which only its function's name tells, or nil.
func (p *Program) receiverOf(function string) *Type {
	match := methodValue.FindStringSubmatch(function)
	if match == nil {
		return nil
	}
	offset, ok := p.named[match[1]+match[2]+match[3]]
	switch {
	case !ok:
		return nil
	case match[2] != "":
		return pointerTo(p.typeOf(offset))
	}
	return p.typeOf(offset)
}
