package heapwalk

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/stack"
)

// guessLocals names what a frame holds by the variables that have no place in the debug information. That is so when
// one points into the frame itself, as after c := &cache{} or make(map[K]V) that do not escape, or is in a register.
func (w *walker) guessLocals(c call, chosen func(function string) bool) {
	var targets []uint64
	for _, o := range c.Objects {
		if c.Stack.hasPointers(extent{o.Address, o.Address + o.Size}) {
			targets = append(targets, o.Address)
		}
	}
	for _, at := range c.Slots {
		if c.isLoose(at) {
			targets = append(targets, c.Stack.word(at))
		}
	}
	if len(targets) == 0 {
		return
	}
	locals := slices.Clone(w.info.Locals(c.PC))
	for _, line := range slices.Backward(c.Lines) {
		line.Func = stack.WithoutTypeArguments(line.Func)
		if stack.InModule(line.Func, line.File) {
			locals = append(locals, w.info.Omitted(c.PC, line, locals)...)
		}
	}
	locals = slices.DeleteFunc(locals, func(l debuginfo.Local) bool {
		return !chosen(l.Func) || l.Name == "" || len(l.Pieces) > 0 && l.Pieces[0].Offset == 0 ||
			l.Type.Kind != debuginfo.Pointer && l.Type.Kind != debuginfo.Slice
	})
	// A caller's name for it is better than that of a function which is inlined into it.
	slices.SortStableFunc(locals, func(a, b debuginfo.Local) int { return c.inlining(a.Func) - c.inlining(b.Func) })
	for _, target := range targets {
		w.guess(locals, target)
	}
}

func (c call) inlining(function string) int {
	return -slices.IndexFunc(c.Lines, func(f stack.Frame) bool {
		return stack.WithoutTypeArguments(f.Func) == function
	})
}

// guess follows a pointer as one of some variables. If several fit what it points to, the path names them all.
func (w *walker) guess(locals []debuginfo.Local, target uint64) {
	var fitting []debuginfo.Local
	var names []string
	for _, local := range locals {
		if w.couldPoint(local, target) && (fitting == nil || fitting[0].Func == local.Func) {
			fitting, names = append(fitting, local), append(names, local.Name)
		}
	}
	if len(fitting) == 0 {
		return
	}
	t, function, name := fitting[0].Type, w.root(fitting[0].Func), strings.Join(slices.Compact(names), "|")
	switch {
	case slices.ContainsFunc(fitting, func(l debuginfo.Local) bool { return l.Type.Name != t.Name }):
		w.followUntyped(target, w.enter(function, name, nil, nil))
	case t.Kind == debuginfo.Slice:
		w.follow(target, t.Elem, unknownLength, w.enter(function, name, t, nil))
	default:
		w.follow(target, t.Elem, 1, w.enter(function, name, t, nil))
	}
}

func (w *walker) couldPoint(local debuginfo.Local, target uint64) bool {
	const depth = 4 // as far as the entries of a map
	r, elem := w.regionOf(target), local.Type.Elem
	if r == nil || elem.Size == 0 {
		return false
	}
	object := r.objectAt(target)
	if r.inHeap() {
		if counted, bit := r.countedBit(target); *counted&bit != 0 {
			return false
		}
	}
	if local.Type.Kind == debuginfo.Slice {
		// Any bytes would fit, so it takes a sign that the variable is alive, or the runtime's word for the type.
		isSure := local.InRegister || r.IsStack || w.info.TypeAt(r.typeOf(object)) != nil
		return isSure && r.hasPointers(object) == hasPointers(elem) && w.fits(target, elem, depth)
	}
	rounding := uint64(0)
	if r.inHeap() {
		rounding = elem.Size/4 + word
	}
	return target == object.start && object.size()-elem.Size <= rounding && w.fits(target, elem, depth)
}

// fits reports whether the first pointers at an address, and behind those, are where a type has them.
func (w *walker) fits(address uint64, t *debuginfo.Type, depth int) bool {
	r := w.regionOf(address)
	if r == nil {
		return true
	}
	object := r.objectAt(address)
	noted := w.info.TypeAt(r.typeOf(object))
	// The directories of all maps have one type.
	if noted != nil && address == object.start && noted.Name != "*internal/runtime/maps.table" {
		isGeneric := strings.Contains(t.Name+noted.Name, "go.shape.") && noted.Size == t.Size
		return noted == t || isGeneric || noted.Kind == debuginfo.Array && noted.Elem == t
	}
	const notedFrom = 1 << 10
	if r.ObjectSize >= notedFrom && address == object.start && (r.typeOf(object) != 0) != hasPointers(t) {
		return false
	}
	const looks = 8
	end := address + t.Size
	for at, i := r.nextPointer(address, end), 0; at < end && i < looks; at, i = r.nextPointer(at+word, end), i+1 {
		leaf := leafAt(t, at-address)
		if leaf == nil {
			return false
		}
		if leaf.Elem == nil || depth == 0 {
			continue
		}
		if elem, _ := pointee(r, at, leaf); !w.fits(r.word(at), elem, depth-1) {
			return false
		}
	}
	return true
}

func hasPointers(t *debuginfo.Type) bool {
	switch t.Kind {
	case debuginfo.Struct:
		return slices.ContainsFunc(t.Fields, func(f debuginfo.Field) bool { return hasPointers(f.Type) })
	case debuginfo.Array:
		return hasPointers(t.Elem)
	}
	return t.Kind != debuginfo.Scalar
}

// leafAt returns the type of the pointer that a type has at an offset, or nil.
func leafAt(t *debuginfo.Type, offset uint64) *debuginfo.Type {
	switch {
	case t.Kind == debuginfo.Struct:
		for _, f := range t.Fields {
			if offset-f.Offset < f.Type.Size {
				return leafAt(f.Type, offset-f.Offset)
			}
		}
	case t.Kind == debuginfo.Array && t.Elem.Size > 0:
		return leafAt(t.Elem, offset%t.Elem.Size)
	case t.Kind == debuginfo.Interface, t.Kind != debuginfo.Scalar && offset == 0:
		return t
	}
	return nil
}
