package runtime

import "internal/runtime/atomic"

// goscopeKeptPerStep is how many calls are kept before the least duration
// doubles, so that their number grows with the logarithm of a program's age.
const goscopeKeptPerStep = 200_000

const goscopeNever = 1<<63 - 1

// goscopeCallSender belongs to the holder of the stream.
var goscopeCallSender struct {
	started, closed bool
	kept            int
	end             int64 // when calls stopped being recorded
	site            atomic.Uint32
}

func goscopeStartCalls() {
	c, o := &goscopeCalls, &goscopeOrder
	if o.wants&goscopeWantCalls == 0 || valgrindenabled {
		return
	}
	c.functions = goscopeMake[uintptr](2*len(firstmoduledata.ftab) + 2*len(c.processors))
	c.lastFunction.Store(goscopeCalibration)
	goscopeCallSender.site.Store(goscopeCalibration)
	goscopeTree.nodes = goscopeMake[goscopeNode](goscopeMostNodes)
	goscopeTree.edges = &goscopeMake[[goscopeMostNodes]atomic.Uint64](1)[0]
	clear(goscopeTree.edges[:]) // its page faults would be some caller's time
	c.on, c.tsc, c.keepFrom = true, o.wants&goscopeWantTSC != 0, goscopeNever
	goscopeCallSender.started = true

	ticks, nanos := goscopePutClock()
	for range 8 {
		c.cost, c.innerCost = goscopeCalibrate() // the last is warm
	}
	laterTicks, laterNanos := goscopePutClock()
	c.keepFrom = int64(float64(o.keepCallsFrom) * float64(laterTicks-ticks) / float64(max(laterNanos-nanos, 1)))
}

//go:noinline
func goscopeEmptyCall() {
	if goscopeEnter(&goscopeCallSender.site) {
		defer goscopeLeave()
	}
}

// goscopeCalibrate times empty calls, and returns the median of some batches.
func goscopeCalibrate() (cost, innerCost int64) {
	const calls = 64
	var batches [7]struct{ whole, inner int64 }
	goscopeEmptyCall()
	s := goscopeStackOf(getg())
	if s == nil { // the recording has just ended
		return goscopeCalls.cost, goscopeCalls.innerCost
	}
	for i := range batches {
		began := goscopeTicks()
		for range calls {
			goscopeEmptyCall()
			batches[i].inner += s.last
		}
		batches[i].whole = goscopeTicks() - began
		for j := i; j > 0 && batches[j].whole < batches[j-1].whole; j-- {
			batches[j], batches[j-1] = batches[j-1], batches[j]
		}
	}
	median := batches[len(batches)/2]
	return median.whole / calls, median.inner / calls
}

// goscopeRecalibrate follows the machine's speed, which changes with its load and heat.
func goscopeRecalibrate() {
	if c := &goscopeCalls; c.on {
		if cost, innerCost := goscopeCalibrate(); c.on {
			c.cost, c.innerCost = (c.cost+cost)/2, (c.innerCost+innerCost)/2
		}
	}
}

// goscopePutClock ties ticks to the execution trace's clock, by the tightest of a few tries.
func goscopePutClock() (ticks, nanos int64) {
	tightest := int64(goscopeNever)
	for range 4 {
		before, now, after := goscopeTicks(), goscopeNow(), goscopeTicks()
		if after-before < tightest {
			tightest, ticks, nanos = after-before, before+(after-before)/2, now
		}
	}
	goscopePutByte(goscopeClockRecord)
	goscopePutAll(ticks, nanos)
	return ticks, nanos
}

func goscopePutAll(numbers ...int64) {
	for _, n := range numbers {
		goscopePut(uint64(n))
	}
}

func goscopePutCall(call goscopeKeptCall, finished int64) {
	if call.function != goscopeCalibration {
		goscopePutByte(goscopeCallRecord)
		goscopePutAll(int64(call.goroutine), int64(call.function), int64(call.depth),
			call.start, max(call.end-call.start, 0), finished)
	}
}

// goscopePutCalls sends the kept calls, and if asked the sums so far.
func goscopePutCalls(sums bool) {
	c, sender := &goscopeCalls, &goscopeCallSender
	if !sender.started {
		return
	}
	goscopePutClock()
	var processors []*goscopeCallProcessor
	for _, p := range &c.processors {
		if p == nil {
			continue
		}
		processors = append(processors, p)
		for taken, written := p.taken.Load(), p.written.Load(); taken < written; taken++ {
			goscopePutCall(p.kept[taken%uint64(len(p.kept))], 1)
			p.taken.Store(taken + 1)
			sender.kept++
			if sender.kept%goscopeKeptPerStep == 0 {
				c.keepFrom = max(2*c.keepFrom, 8*c.cost)
			}
		}
	}
	if sums {
		goscopePutSums(processors)
	}
}

// goscopeStopCalls leaves the calls under way open, for goscopeCloseCalls.
func goscopeStopCalls() {
	if goscopeCalls.on {
		goscopeCalls.on = false
		goscopeCallSender.end = goscopeTicks()
	}
}

// goscopeCloseCalls gives the calls that never returned the time up to the recording's end.
func goscopeCloseCalls() {
	if !goscopeCallSender.started {
		return
	}
	// Whoever still saw the profiler on is out of its probe after this.
	startTheWorld(stopTheWorld(stwUnknown))
	mp := acquirem()
	p, end := goscopeProcessorOf(mp), goscopeCallSender.end
	releasem(mp)
	goscopeCallSender.closed = true
	goscopePutClock()
	forEachGRace(func(gp *g) {
		s := goscopeStackOf(gp)
		if s == nil || s.depth == 0 {
			return
		}
		s.change(goscopeRunning, end)
		for s.depth > 0 {
			call, _ := s.pop(p, end)
			if end-call.start >= goscopeCalls.keepFrom && s.depth < goscopeDeepestOpenCall {
				goscopePutCall(goscopeKeptCall{gp.goid, call.start, end, call.function, uint32(s.depth)}, 0)
			}
		}
	})
}

const goscopeDeepestOpenCall = 256

func goscopePutSums(processors []*goscopeCallProcessor) {
	c := &goscopeCalls
	keptFrom := c.keepFrom
	for _, p := range processors {
		keptFrom = max(keptFrom, p.longestLost)
	}
	// Every node's function is older than the node.
	nodes, functions := goscopeTree.lastNode.Load()+1, c.lastFunction.Load()+1
	goscopePutByte(goscopeSumsRecord)
	goscopePutAll(c.cost, keptFrom,
		int64(bool2int(goscopeCallSender.closed)), int64(bool2int(goscopeRec.tracing.Load())), int64(functions))
	for id := range functions {
		goscopePutFunction(id, processors)
	}
	goscopePut(uint64(nodes))
	for id := range nodes {
		var sum goscopeNodeSums
		for _, p := range processors {
			sum.count += p.nodes[id].count
			sum.self += p.nodes[id].self
			sum.waited += p.nodes[id].waited
		}
		node := &goscopeTree.nodes[id]
		goscopePutAll(int64(node.parent), int64(node.function), sum.count, sum.self, sum.waited)
	}
}

func goscopePutFunction(id uint32, processors []*goscopeCallProcessor) {
	var name, file string
	var line int32
	if fn := findfunc(goscopeCalls.functions[id]); fn.valid() {
		name, line = funcname(fn), fn.startLine
		file, _ = funcline1(fn, fn.entry(), false)
	}
	goscopePutText(name)
	goscopePutText(file)

	var sum goscopeFunctionSums
	var bins [goscopeOctaves * 32]int64
	for _, p := range processors {
		f := &p.functions[id]
		sum.count, sum.total, sum.self = sum.count+f.count, sum.total+f.total, sum.self+f.self
		sum.waited = goscopeWaits{
			sched:   sum.waited.sched + f.waited.sched,
			syscall: sum.waited.syscall + f.waited.syscall,
			blocked: sum.waited.blocked + f.waited.blocked,
		}
		if f.durations == nil {
			continue
		}
		if f.slowest.duration >= sum.slowest.duration {
			sum.slowest = f.slowest
		}
		for octave, counts := range f.durations {
			for i := 0; counts != nil && i < len(counts); i++ {
				bins[octave*32+i] += counts[i]
			}
		}
	}
	goscopePutAll(int64(line), sum.count, sum.total, sum.self, sum.waited.sched, sum.waited.syscall, sum.waited.blocked,
		sum.slowest.duration, sum.slowest.start, int64(sum.slowest.goroutine))
	for bin, count := range &bins {
		if count > 0 {
			goscopePutAll(count, int64(bin))
		}
	}
	goscopePut(0)
}
