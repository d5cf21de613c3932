package debuginfo

import (
	"debug/dwarf"
	"go/token"
	"reflect"
	"regexp"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"github.com/goscope/goscope/internal/stack"
)

// Kind says how the values of a type point to others.
type Kind int

// The kinds. Maps and channels are pointers to structs.
const (
	Scalar    Kind = iota // has no pointers
	Struct                // has Fields
	Array                 // of Elem
	Pointer               // to one Elem
	Slice                 // or a string: points to as many Elem as its second word says
	Buffer                // points to an object that is full of Elem
	Directory             // of a map: a Buffer if the next word is not 0, and else a Pointer to Group
	Interface             // a type or an itab, and a value or a pointer to one
	Func                  // points to a closure
	Unsafe                // points to anything
)

// Type is as much of a Go type as it takes to follow pointers.
type Type struct {
	Name   string
	Kind   Kind
	Size   uint64
	Elem   *Type
	Fields []Field // but for scalars
}

// Field has no name if it is a detail of Go's library, such as the tables of a map or the nodes of a sync.Map.
type Field struct {
	Name   string
	Offset uint64
	Type   *Type
}

var (
	byteType   = &Type{Name: "byte", Size: 1}
	unsafeType = &Type{Name: "unsafe.Pointer", Kind: Unsafe, Size: Word}
)

func pointerTo(t *Type) *Type { return &Type{Name: "*" + t.Name, Kind: Pointer, Size: Word, Elem: t} }

// Group returns the type in which the map of a Directory keeps its entries.
func (t *Type) Group() *Type {
	table := t.Elem.Elem
	return table.Fields[0].Type.Fields[0].Type.Elem
}

// TypeAt returns the type that the runtime describes at an address, or nil.
func (p *Program) TypeAt(address uint64) *Type {
	if offset, ok := p.runtimeTypes[address]; ok {
		return p.typeOf(offset)
	}
	return nil
}

// typeIn returns the type that an entry refers to. One that is missing is a scalar.
func (p *Program) typeIn(e godwarf.Entry, attribute dwarf.Attr) *Type {
	if offset, ok := e.Val(attribute).(dwarf.Offset); ok {
		return p.typeOf(offset)
	}
	return byteType
}

func (p *Program) typeOf(offset dwarf.Offset) *Type {
	if t := p.types[offset]; t != nil {
		return t
	}
	e, err := godwarf.LoadTree(offset, p.data, 0)
	if err != nil {
		return byteType
	}
	kind := reflect.Kind(number(e, godwarf.AttrGoKind))
	if e.Tag == dwarf.TagTypedef && kind == reflect.Invalid {
		t := p.typeIn(e, dwarf.AttrType)
		p.types[offset] = t
		return t
	}
	// A type may lead back to itself, so its kind and size are set before any other is looked at.
	t := &Type{Name: nameOf(e), Size: number(e, dwarf.AttrByteSize)}
	p.types[offset] = t
	switch {
	case e.Tag == dwarf.TagPointerType && e.Val(dwarf.AttrType) == nil:
		t.Kind, t.Size = Unsafe, Word
	case e.Tag == dwarf.TagPointerType:
		t.Kind, t.Size = Pointer, Word
		t.Elem = p.typeIn(e, dwarf.AttrType)
	case kind == reflect.Map:
		t.Kind, t.Size = Pointer, Word
		t.Elem = p.typeIn(p.entryIn(e), dwarf.AttrType)
	case kind == reflect.Chan:
		t.Kind, t.Size = Pointer, Word
		t.Elem = channel(p.entryIn(p.entryIn(e)), p.typeIn(e, godwarf.AttrGoElem))
	case kind == reflect.String:
		t.Kind, t.Elem = Slice, byteType
	case kind == reflect.Slice:
		t.Kind = Slice
		t.Elem = p.typeIn(e, godwarf.AttrGoElem)
	case kind == reflect.Array:
		t.Kind = Array
		t.Elem = p.typeIn(e, dwarf.AttrType)
	case kind == reflect.Interface:
		t.Kind, t.Size = Interface, 2*Word
	case kind == reflect.Func:
		t.Kind = Func
	case strings.HasPrefix(t.Name, "sync/atomic.Pointer[") && len(e.Children) > 0:
		t.Kind = Pointer // its first field is an empty array of what it really holds
		t.Elem = p.typeIn(p.entryIn(p.entryIn(e.Children[0])), dwarf.AttrType)
	case kind == reflect.Struct:
		t.Kind = Struct
		t.Fields = p.fieldsOf(e)
	}
	return t
}

// entryIn returns the entry of the type that e refers to, or e itself if that cannot be read.
func (p *Program) entryIn(e *godwarf.Tree) *godwarf.Tree {
	offset, _ := e.Val(dwarf.AttrType).(dwarf.Offset)
	if inner, err := godwarf.LoadTree(offset, p.data, 0); offset != 0 && err == nil {
		return inner
	}
	return e
}

// channel returns the runtime's struct of a channel, with only its buffer typed.
func channel(header *godwarf.Tree, elem *Type) *Type {
	t := &Type{Name: nameOf(header), Kind: Struct, Size: number(header, dwarf.AttrByteSize)}
	for offset := uint64(0); offset < t.Size; offset += Word {
		t.Fields = append(t.Fields, Field{Offset: offset, Type: unsafeType})
	}
	for _, member := range header.Children {
		if nameOf(member) == "buf" {
			t.Fields[number(member, dwarf.AttrDataMemberLoc)/Word].Type = &Type{Kind: Buffer, Size: Word, Elem: elem}
		}
	}
	return t
}

// generated matches the names of the structs that the compiler and the linker make up.
var generated = regexp.MustCompile(`^(noalg\.|map\.group\[|\w+<)`)

func (p *Program) fieldsOf(e *godwarf.Tree) (fields []Field) {
	name := nameOf(e)
	isGenerated := generated.MatchString(name)
	isGos := !strings.HasPrefix(name, "struct {") && !strings.HasPrefix(name, "go.shape.") && !stack.InModule(name, "")
	for _, member := range e.Children {
		f := Field{nameOf(member), number(member, dwarf.AttrDataMemberLoc), p.typeIn(member, dwarf.AttrType)}
		switch {
		case f.Type.Kind == Scalar || f.Type.Size == 0:
			continue
		case isGenerated && f.Name == "dirPtr":
			f.Type = &Type{Kind: Directory, Size: Word, Elem: p.typeIn(p.entryIn(member), dwarf.AttrType)}
		case isGenerated && f.Name == "data":
			f.Type = &Type{Kind: Buffer, Size: Word, Elem: p.typeIn(p.entryIn(member), dwarf.AttrType)}
		}
		if isGenerated || isGos && (!token.IsExported(f.Name) || member.Val(godwarf.AttrGoEmbeddedField) == true) {
			f.Name = ""
		}
		fields = append(fields, f)
	}
	return fields
}
