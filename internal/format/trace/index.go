package trace

import (
	"maps"
	"slices"
	"sort"
	"sync/atomic"
)

// Index lets [ReadWindow] leave out the generations that a window does not touch. It has a checkpoint where each
// begins: the reader's state there, and the events that open and close whatever lasts across it.
type Index struct {
	info        Info
	generations int
	checkpoints []*checkpoint
	// every is how many generations lie between two, which doubles when they hold too many goroutines.
	every int

	// The tables are those of the whole trace, so that all ids stay the same.
	stacks   *stackTable
	names    *nameTable
	requests *requestFinder

	// begun has the ids of the tasks that begin after each checkpoint there ever was.
	begun []taskIDs
	// olderEnds are those of tasks and regions whose beginnings the trace lacks.
	olderEnds  []step
	hasSamples bool
	// annotations is how many tasks and regions were open at the latest checkpoint.
	annotations atomic.Int64
}

type checkpoint struct {
	// offset is where the generation begins in the file, and previous the number of the one before.
	offset   int64
	previous uint64
	order    *orderer

	servers     []server
	lastRequest TaskID

	goroutines []spanningGoroutine
	tasks      []*spanningTask
	// earlier has the beginnings of open regions, and the latest events of the GC and the like.
	earlier []Event
}

// time returns that of the last event before the checkpoint.
func (c *checkpoint) time() Time { return c.order.now }

// mostInCheckpoints is the most goroutines in all of them. One takes about 400 bytes,
// as do so many open tasks or regions.
const mostInCheckpoints, annotationsPerGoroutine = 400_000, 10

// add returns a checkpoint for the generation that an orderer is about to begin, or nil if none is due.
func (x *Index) add(o *orderer, l *layout) *checkpoint {
	held := o.goroutines.Peak() + len(x.checkpoints)*int(x.annotations.Load())/annotationsPerGoroutine
	for _, c := range x.checkpoints {
		held += c.order.goroutines.Peak()
	}
	if held > mostInCheckpoints && len(x.checkpoints) > 1 && o.generations%x.every == 0 {
		x.every *= 2
		x.checkpoints = slices.DeleteFunc(x.checkpoints, func(c *checkpoint) bool {
			return c.order.generations%x.every != 0
		})
	}
	if o.generations%x.every != 0 {
		return nil
	}
	c := &checkpoint{offset: l.start, previous: l.number - 1, order: o.clone()}
	x.checkpoints = append(x.checkpoints, c)
	return c
}

// around returns the last checkpoint before a window, and the first after it or nil.
func (x *Index) around(w Window) (from, to *checkpoint) {
	all := x.checkpoints
	from = all[max(0, sort.Search(len(all), func(i int) bool { return all[i].time() >= w.From })-1)]
	if i := sort.Search(len(all), func(i int) bool { return all[i].time() > w.To }); i < len(all) {
		to = all[i]
	}
	return from, to
}

// From returns a window that holds a time, and whose generations fill at least so many bytes of the file.
// Its To is 0 if it reaches the end.
func (x *Index) From(at Time, bytes int64) (w Window) {
	first, _ := x.around(Window{at, at})
	if first.order.generations > 0 {
		w.From = first.time() + 1
	}
	i := slices.IndexFunc(x.checkpoints, func(c *checkpoint) bool { return c.offset >= first.offset+bytes })
	if i >= 0 {
		w.To = x.checkpoints[i].time() - 1
	}
	return w
}

// taskIDs bounds the ids of the program's tasks, of tests and of requests, each of which rise with time.
type taskIDs struct {
	Window
	lowest, highest [3]TaskID
}

func (ids *taskIDs) add(id TaskID) {
	i := seriesOf(id)
	if ids.lowest[i] == NoTask {
		ids.lowest[i] = id
	}
	ids.lowest[i], ids.highest[i] = min(ids.lowest[i], id), max(ids.highest[i], id)
}

func seriesOf(id TaskID) int { return int(min(id/firstTest, 2)) }

// WindowOf returns a window that holds a task, if the trace has both its ends. It is empty for an id that is far off.
func (x *Index) WindowOf(id TaskID) (w Window) {
	for _, ids := range x.begun {
		if i := seriesOf(id); ids.lowest[i] <= id && id <= ids.highest[i] {
			w = w.Cover(ids.Window)
		}
	}
	if w.Length() <= 0 {
		return w
	}
	// The checkpoints before the next one may have been dropped.
	_, next := x.around(Window{w.From, w.To - 1})
	if next == nil {
		return Window{w.From, x.info.Duration}
	}
	w.To = next.time()
	for _, t := range next.tasks {
		if t.begin.Task() == id {
			w.To = max(w.To, t.end.Time)
		}
	}
	return w
}

// clone must be called between two generations. The copy has no pipeline and no tables.
func (o *orderer) clone() *orderer {
	c := &orderer{
		generations: o.generations, seqBase: o.seqBase, gcSeq: o.gcSeq, gcKnown: o.gcKnown,
		threads: map[uint64]*thread{},
		emitter: emitter{
			now: o.now, count: o.count, goroutines: o.goroutines.Clone(), procs: make([]*proc, len(o.procs)),
			peakMaxProcs: o.peakMaxProcs, gcRunning: o.gcRunning,
		},
	}
	for id, t := range o.threads {
		c.threads[id] = &thread{id: id, g: t.g, p: t.p}
	}
	for id, p := range o.procs {
		if p != nil {
			c.procs[id] = new(*p)
		}
		if p != nil && p.holder != nil {
			c.procs[id].holder = c.threads[p.holder.id]
		}
	}
	return c
}

// resume returns an orderer at a checkpoint. What it could change is a copy.
func (x *Index) resume(c *checkpoint, consumers []Consumer) *orderer {
	f := *x.requests
	f.live, f.last, f.changes = slices.Clone(c.servers), c.lastRequest, nil
	f.hijackers, f.forerunners, f.names = maps.Clone(f.hijackers), maps.Clone(f.forerunners), f.names.clone()
	o := c.order.clone()
	o.stacks, o.names = x.stacks.stackList, x.names.clone()
	o.connect(&f, consumers)
	return o
}
