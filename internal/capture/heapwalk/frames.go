package heapwalk

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/stack"
)

type call struct {
	*Frame
	*Goroutine
}

// turnsOfFrames orders the frames: the main goroutine's and then the others', from the outermost
// inwards, and in the last turn all those of Go's library.
func (w *walker) turnsOfFrames() [][]call {
	slices.SortFunc(w.Goroutines, func(a, b *Goroutine) int { return cmp.Compare(a.ID, b.ID) })
	var ofMain, ofOthers [][]call
	var library []call
	for _, g := range w.Goroutines {
		turns, turn := &ofOthers, 0
		if g.ID == mainGoroutine {
			turns = &ofMain
		}
		for i := range slices.Backward(g.Frames) {
			c := call{&g.Frames[i], g}
			if !stack.InModule(c.Func, "") {
				library = append(library, c)
				continue
			}
			if turn == len(*turns) {
				*turns = append(*turns, nil)
			}
			(*turns)[turn] = append((*turns)[turn], c)
			turn++
		}
	}
	return append(slices.Concat(ofMain, ofOthers), library)
}

const mainGoroutine = 1

func (w *walker) walkLocals(calls []call, chosen func(function string) bool) {
	for _, c := range calls {
		for _, local := range w.info.Locals(c.PC) {
			if chosen(local.Func) {
				w.visitLocal(c, local)
			}
		}
		for _, local := range w.info.Locals(c.PC) {
			if chosen(local.Func) && c.revive(local) {
				w.visitLocal(c, local)
			}
		}
	}
	w.drain()
	for _, c := range calls {
		w.guessLocals(c, chosen)
	}
	w.drain()
}

// revive gives a variable back a pointer that is only live in a copy, as while it is an argument of append.
func (c call) revive(local debuginfo.Local) bool {
	if len(local.Pieces) == 0 || local.Pieces[0].Offset > 0 || local.Type.Elem == nil {
		return false
	}
	at := c.Top + uint64(local.Pieces[0].At)
	i := slices.IndexFunc(c.Slots, func(slot uint64) bool {
		return c.Stack.word(slot) == c.Stack.word(at) && c.isLoose(slot)
	})
	if i >= 0 {
		c.Stack.take(c.Slots[i])
		c.Stack.markPointer(at)
	}
	return i >= 0
}

// isLoose reports whether a slot has a pointer left, and is no part of a stack object.
func (c call) isLoose(slot uint64) bool {
	return c.Stack.hasPointers(extent{slot, slot + word}) && c.Stack.objectAt(slot).size() == 0
}

func (w *walker) visitLocal(c call, local debuginfo.Local) {
	if len(local.Pieces) == 0 {
		return
	}
	r, at := c.Stack, c.Top+uint64(local.Pieces[0].At)
	if local.Pieces[0].Size < local.Type.Size {
		r, at = w.assemble(c, local), 0
	}
	if r.hasPointers(extent{at, at + local.Type.Size}) {
		w.visit(r, at, local.Type, w.enter(w.root(local.Func), local.Name, local.Type, nil))
	}
}

// assemble moves the pieces of a variable out of its frame, into a region of its own.
func (w *walker) assemble(c call, local debuginfo.Local) *Region {
	for offset := uint64(0); offset < local.Type.Size; offset += word {
		content, isPointer := uint64(unknownLength), false
		if i := slices.IndexFunc(local.Pieces, func(p debuginfo.Piece) bool { return p.Offset == offset }); i >= 0 {
			at := c.Top + uint64(local.Pieces[i].At)
			content, isPointer = c.Stack.word(at), c.Stack.take(at) != 0
		}
		w.Know(offset/word, content, isPointer)
	}
	return w.Finish(Region{Size: local.Type.Size})
}

// walkUnnamed gives functions what they hold in temporary values.
func (w *walker) walkUnnamed(calls []call) {
	for _, c := range calls {
		function := w.enter(&w.top, c.Func, nil, nil)
		for _, o := range c.Objects {
			if c.Stack.hasPointers(extent{o.Address, o.Address + o.Size}) {
				w.followUntyped(o.Address, function)
			}
		}
		for _, at := range c.Slots {
			if c.isLoose(at) {
				w.followUntyped(c.Stack.take(at), function)
			}
		}
		if len(c.Deferred) > 0 {
			n := w.enter(function, holders.Deferred, nil, nil)
			for _, closure := range c.Deferred {
				w.followClosure(closure, n)
			}
		}
	}
	w.drain()
}
