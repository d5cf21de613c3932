// Package heapwalk finds what holds the memory of a Go process, in an image of its pointers. An image is the
// users' data and stays in memory. What comes of it has only names and sizes.
package heapwalk

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/stack"
)

const word = debuginfo.Word

// Image is a process at one instant. Walking uses it up.
type Image struct {
	Builder
	Layout debuginfo.Layout
	// Regions are the heap's spans, the globals and the stacks.
	Regions    []*Region
	Goroutines []*Goroutine
	// Itabs gives the address of each one's type.
	Itabs map[uint64]uint64
	// Finalizers are the objects that finalizers and cleanups keep alive.
	Finalizers []uint64
	// Scheduler are the runtime's records of goroutines, threads, processors and waits, by which anything leads to
	// anything else.
	Scheduler []uint64
	Samples   []*Sample
}

// Goroutine is one that has a stack.
type Goroutine struct {
	ID     uint64
	Stack  *Region
	Frames []Frame // innermost first
}

// Frame is a call under way.
type Frame struct {
	Func string
	// Lines are where it is in its function, after those in what is inlined there.
	Lines   stack.Stack
	PC, Top uint64
	// Slots are the addresses of its live pointers, and Deferred those of its deferred calls and their closures.
	Slots, Deferred []uint64
	Objects         []StackObject
}

// StackObject is a variable whose address is taken. Its pointers are live only if it is pointed to.
type StackObject struct {
	Address, Size uint64
	Slots         []uint64
}

// Sample is an object that the heap profile knows the origin of.
type Sample struct {
	Address, Size uint64
	Stack         stack.Stack
	// Objects and Bytes are what it stands for. A walk corrects them so that they add up to what is in use.
	Objects, Bytes float64
}

// extent is from one address up to another.
type extent struct{ start, end uint64 }

func (e extent) size() uint64 { return e.end - e.start }

// markLive marks the pointers of a stack as the garbage collector would find them.
func (g *Goroutine) markLive() {
	var slots []uint64
	unreached := map[uint64][]uint64{}
	for _, f := range g.Frames {
		slots = append(slots, f.Slots...)
		for _, o := range f.Objects {
			g.Stack.objects = append(g.Stack.objects, extent{o.Address, o.Address + o.Size})
			unreached[o.Address] = o.Slots
		}
	}
	slices.SortFunc(g.Stack.objects, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	reach := func(target uint64) {
		start := g.Stack.objectAt(target).start
		slots = append(slots, unreached[start]...)
		delete(unreached, start)
	}
	for _, f := range g.Frames {
		for _, closure := range f.Deferred {
			reach(closure)
		}
	}
	for i := 0; i < len(slots); i++ {
		if target := g.Stack.word(slots[i]); target != 0 {
			g.Stack.markPointer(slots[i])
			reach(target)
		}
	}
}
