package heapwalk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/stack"
)

// Walk returns the roots of the image with what each holds. It leaves in Samples those that are in use.
func (image *Image) Walk(info *debuginfo.Program) []*holders.Node {
	w := &walker{
		Image: image, info: info, memory: memoryOf(image.Regions), tree: tree{nodes: map[step]*node{}},
		samples: map[uint64]*Sample{}, short: map[uint64]*array{},
	}
	for _, s := range image.Samples {
		if r := w.regionOf(s.Address); r != nil && r.inHeap() {
			r.sampled, w.samples[r.objectAt(s.Address).start] = true, s
		}
	}
	w.divideGlobals()
	for _, g := range image.Goroutines {
		g.markLive()
	}
	w.walkRoots()
	return w.result()
}

// walkRoots takes the roots that last longest and tell most first, since what is shared goes to the first.
func (w *walker) walkRoots() {
	scheduler := w.root(holders.Scheduler)
	for _, address := range w.Scheduler {
		if r := w.regionOf(address); r != nil && r.inHeap() {
			w.count(r, address, r.ObjectSize, scheduler)
		}
	}
	isRuntimes := func(name string) bool { return stack.Package(name) == "runtime" }
	inModule := func(name string) bool { return stack.InModule(name, "") }

	w.walkGlobals(inModule)
	if len(w.info.Globals) == 0 {
		w.walkUnnamedGlobals()
	}
	turns := w.turnsOfFrames()
	for _, frames := range turns[:len(turns)-1] {
		w.walkLocals(frames, inModule)
	}
	w.walkGlobals(func(name string) bool { return !isRuntimes(name) })
	// What has no name is better left to a frame that has one for it.
	for _, frames := range turns {
		w.walkLocals(frames, func(string) bool { return true })
		w.walkUnnamed(frames)
	}
	w.walkGlobals(isRuntimes)
	for _, address := range w.Scheduler {
		if w.regionOf(address) != nil {
			w.queue(&scheduler.untyped, job{address: address})
		}
	}
	w.walkUnnamedGlobals()
	for _, address := range w.Finalizers {
		w.followUntyped(address, w.root(holders.Finalizers))
	}
	w.drain()
}

// statics returns the regions of the globals.
func (w *walker) statics() []*Region {
	return slices.DeleteFunc(slices.Clone(w.others), func(r *Region) bool { return r.IsStack })
}

// divideGlobals finds where their objects end. A value that the compiler initialised has no symbol, only a pointer to it.
func (w *walker) divideGlobals() {
	var starts []uint64
	for _, g := range w.info.Globals {
		starts = append(starts, g.Address, g.Address+g.Size)
	}
	for _, r := range w.statics() {
		end := r.Base + r.Size
		starts = append(starts, r.Base, end)
		for at := r.nextPointer(r.Base, end); at < end; at = r.nextPointer(at+word, end) {
			starts = append(starts, r.word(at))
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i := 1; i < len(starts); i++ {
		if r := w.regionOf(starts[i-1]); r != nil && !r.inHeap() && !r.IsStack {
			r.objects = append(r.objects, extent{starts[i-1], starts[i]})
		}
	}
}

func (w *walker) walkGlobals(chosen func(name string) bool) {
	for _, g := range w.info.Globals {
		r, variable := w.regionOf(g.Address), extent{g.Address, g.Address + g.Size}
		if r == nil || !chosen(g.Name) || strings.Contains(g.Name, "..") || !r.hasPointers(variable) {
			continue
		}
		if g.Name == "runtime.allp" { // the processors hold little else
			g.Name = holders.Timers
		}
		if n := w.enter(&w.top, g.Name, g.Type, nil); g.Type != nil {
			w.visit(r, g.Address, g.Type, n)
		} else {
			w.scanUntyped(r, variable, n)
		}
	}
	w.drain()
}

func (w *walker) walkUnnamedGlobals() {
	for _, r := range w.statics() {
		w.scanUntyped(r, extent{r.Base, r.Base + r.Size}, w.root(holders.Unnamed))
	}
	w.drain()
}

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
	}
	w.drain()
	for _, c := range calls {
		w.guessLocals(c, chosen)
	}
	w.drain()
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
		return
	}
	// A server's main often hands its state on and never uses it again. If the rest of
	// the walk meets that address with that type, the variable is still the best name for it.
	isMains := c.ID == mainGoroutine && stack.InModule(local.Func, "") && !local.InBlock
	if isMains && local.Type.Kind == debuginfo.Pointer && local.Name != "" && !slices.Contains(c.Slots, at) {
		if w.aliases == nil {
			w.aliases = map[value]*node{}
		}
		if v := (value{r.word(at), local.Type.Elem}); w.aliases[v] == nil {
			w.aliases[v] = w.child(w.root(local.Func), local.Name, local.Type, nil)
		}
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
			if c.Stack.objectAt(at).size() == 0 && c.Stack.hasPointers(extent{at, at + word}) {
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

func (w *walker) result() []*holders.Node {
	for _, a := range w.short {
		if a.used < a.size/shortShare {
			a.holder.short.Add(holders.ShortSlices{ArrayBytes: int64(a.size), UsedBytes: int64(a.used)})
		}
	}
	w.top.children = slices.DeleteFunc(w.top.children, func(n *node) bool { return stack.IsRecorder(n.name) })
	w.Samples = nil
	var collect func(*node)
	collect = func(n *node) {
		calibrate(n.samples, n.bytes, n.objects)
		w.Samples = append(w.Samples, n.samples...)
		for _, child := range n.children {
			collect(child)
		}
	}
	collect(&w.top)
	bytes, objects := w.top.total()
	// This bounds what is stored, however many paths there are.
	const finest = 10_000
	top := w.top.stored(bytes/finest + 1)
	roots := top.Children
	if top.Bytes > 0 {
		top.Name, top.Children = holders.Smaller, nil
		roots = append(roots, top)
	}
	calibrate(w.Samples, bytes, objects)
	return roots
}
