package heapwalk

import (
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
	w.aliases = aliases{
		byValue: map[value]*node{}, byType: map[*debuginfo.Type]*node{}, inBlock: map[*node]bool{},
	}
	for _, frames := range turns {
		if len(frames) == 1 && frames[0].ID == mainGoroutine {
			w.noteAliases(frames[0])
		}
	}
	for _, frames := range turns[:len(turns)-1] {
		w.walkLocals(frames, inModule)
	}
	w.inLibrary = true
	w.walkGlobals(func(name string) bool { return !isRuntimes(name) })
	for _, frames := range turns {
		w.walkLocals(frames, func(string) bool { return true })
	}
	w.inLibrary = false
	for _, frames := range turns {
		w.walkUnnamed(frames)
	}
	w.walkGlobals(func(name string) bool { return name == processors }) // any one timer leads to them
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

// processors is the global that holds the timers, and little else.
const processors = "runtime.allp"

// statics returns the regions of the globals.
func (w *walker) statics() []*Region {
	return slices.DeleteFunc(slices.Clone(w.others), func(r *Region) bool { return r.IsStack })
}

// divideGlobals finds where their objects end. A value that the compiler initialised has no
// symbol, only a pointer to it.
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
		if g.Name == processors {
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
	if rest := calibrate(w.Samples, bytes, objects); rest != nil && len(w.Samples) > 0 {
		w.Samples = append(w.Samples, rest)
	}
	return roots
}
