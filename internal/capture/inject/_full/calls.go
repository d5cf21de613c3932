package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// goscopeCalls is the tracing profiler. All that a call writes to belongs to
// its goroutine or its processor, and none of it is in the program's heap.
// Times are in ticks of goscopeTicks.
var goscopeCalls struct {
	on, tsc bool
	// A call's probes take cost in all, and innerCost of that between their two readings of the clock.
	cost, innerCost int64
	keepFrom        int64 // the duration from which a single call is kept

	functions    []uintptr // an address in each, by id
	lastFunction atomic.Uint32
	processors   [1 << 12]*goscopeCallProcessor
}

// Two ids are no function of the program's.
const (
	goscopeOtherFunctions = iota // those past the table's end, as in a plugin
	goscopeCalibration
)

// goscopeCallStack is a goroutine's open calls. It stays with the g for the goroutines that reuse it.
type goscopeCallStack struct {
	depth  int
	frames []goscopeCall
	open   []uint64 // a bit for each function in frames
	probes int64    // what the finished calls' probes have cost
	last   int64    // the last call's uncorrected duration

	waited       goscopeWaits
	waiting      goscopeWaitKind
	waitingSince int64
}

type goscopeCall struct {
	function, node uint32
	outermost      bool // no caller is the same function
	start          int64
	// These two are the stack's at the start.
	probes int64
	waited goscopeWaits

	inCallees, waitedInCallees int64
}

// goscopeCallProcessor is one processor's share of the sums.
type goscopeCallProcessor struct {
	functions []goscopeFunctionSums
	nodes     [goscopeMostNodes]goscopeNodeSums

	// kept is a ring that the sampler drains.
	kept           [1 << 15]goscopeKeptCall
	written, taken atomic.Uint64
	longestLost    int64
}

type goscopeFunctionSums struct {
	count, total, self int64
	waited             goscopeWaits
	slowest            struct {
		duration, start int64
		goroutine       uint64
	}
	// durations has 32 bins for each power of two.
	durations *[goscopeOctaves]*[32]int64
}

const goscopeOctaves = 59

type goscopeNodeSums struct{ count, self, waited int64 }

type goscopeKeptCall struct {
	goroutine       uint64
	start, end      int64
	function, depth uint32
}

// goscopeStackOf borrows a field that only builds for Valgrind use. A new one would move the others.
func goscopeStackOf(gp *g) *goscopeCallStack {
	return (*goscopeCallStack)(unsafe.Pointer(gp.valgrindStackID))
}

// goscopeTicks prefers the time stamp counter, at half the cost of nanotime.
func goscopeTicks() int64 {
	if GOARCH == "amd64" && goscopeCalls.tsc {
		return goscopeReadTSC() - goscopePause.ticks
	}
	return goscopeNow()
}

// goscopeReadTSC is cputicks without its wait for earlier instructions, which would be a good part of a call's cost.
func goscopeReadTSC() int64

// goscopeEnter opens an instrumented function, which has a site to keep its id
// in. It reports whether goscopeLeave must follow.
//
//go:linkname goscopeEnter
//go:noinline
func goscopeEnter(site *atomic.Uint32) bool {
	gp := getg()
	mp := acquirem()
	if !goscopeCalls.on || gp != mp.curg || mp.p == 0 {
		releasem(mp)
		return false
	}
	var slowSince int64 // of a probe that sets memory up, at far more than the usual cost
	function, s := site.Load(), goscopeStackOf(gp)
	if function == 0 || s == nil || s.depth == len(s.frames) || int(function/64) >= len(s.open) ||
		goscopeCalls.processors[mp.p.ptr().id] == nil {
		slowSince = goscopeTicks()
		if function == 0 {
			function = goscopeNewFunction(site, sys.GetCallerPC())
		}
		s = goscopeGrowStack(gp, function)
	}
	var parent uint32
	if s.depth > 0 {
		parent = s.frames[s.depth-1].node
	}
	node := goscopeChild(parent, function)
	p := goscopeProcessorOf(mp)
	p.functions[function].count++
	p.nodes[node].count++
	if slowSince != 0 {
		s.probes += goscopeTicks() - slowSince
	}

	call, open, bit := &s.frames[s.depth], &s.open[function/64], uint64(1)<<(function%64)
	call.function, call.node, call.outermost = function, node, *open&bit == 0
	call.probes, call.waited, call.inCallees, call.waitedInCallees = s.probes, s.waited, 0, 0
	*open |= bit
	s.depth++
	call.start = goscopeTicks()
	releasem(mp)
	return true
}

//go:linkname goscopeLeave
//go:noinline
func goscopeLeave() {
	mp := acquirem()
	if goscopeCalls.on {
		now := goscopeTicks()
		gp, p := mp.curg, goscopeProcessorOf(mp)
		s := goscopeStackOf(gp)
		call, duration := s.pop(p, now)
		if grew := p.functions[call.function].add(max(duration, 0), call.start, gp.goid); grew {
			s.probes += goscopeTicks() - now
		}
		s.last = now - call.start
		if s.last >= goscopeCalls.keepFrom {
			p.keep(goscopeKeptCall{gp.goid, call.start, now, call.function, uint32(s.depth)})
		}
	}
	releasem(mp)
}

// pop ends the innermost call. Its duration, without the probes' cost, may be
// negative: the errors then cancel in the sums.
func (s *goscopeCallStack) pop(p *goscopeCallProcessor, now int64) (call *goscopeCall, duration int64) {
	s.depth--
	call = &s.frames[s.depth]
	duration = now - call.start - goscopeCalls.innerCost - (s.probes - call.probes)
	s.probes += goscopeCalls.cost
	sched := s.waited.sched - call.waited.sched
	syscall := s.waited.syscall - call.waited.syscall
	blocked := s.waited.blocked - call.waited.blocked
	waited := sched + syscall + blocked

	function, node := &p.functions[call.function], &p.nodes[call.node]
	function.self += duration - call.inCallees
	node.self += duration - call.inCallees
	node.waited += waited - call.waitedInCallees
	if call.outermost {
		s.open[call.function/64] &^= 1 << (call.function % 64)
		function.total += duration
		function.waited.sched += sched
		function.waited.syscall += syscall
		function.waited.blocked += blocked
	}
	if s.depth > 0 {
		caller := &s.frames[s.depth-1]
		caller.inCallees += duration
		caller.waitedInCallees += waited
	}
	return call, duration
}

func (f *goscopeFunctionSums) add(duration, start int64, goroutine uint64) (grew bool) {
	if duration >= f.slowest.duration {
		f.slowest.duration, f.slowest.start, f.slowest.goroutine = duration, start, goroutine
	}
	// Octave 0 has the values below 32, and octave n those from 32<<(n-1).
	octave := sys.Len64(uint64(duration) >> 5)
	grew = f.durations == nil || f.durations[octave] == nil
	if grew {
		f.addOctave(octave)
	}
	f.durations[octave][duration>>max(octave-1, 0)&31]++
	return grew
}

func (p *goscopeCallProcessor) keep(call goscopeKeptCall) {
	written := p.written.Load()
	if written-p.taken.Load() == uint64(len(p.kept)) {
		p.longestLost = max(p.longestLost, call.end-call.start)
		return
	}
	p.kept[written%uint64(len(p.kept))] = call
	p.written.Store(written + 1)
}

func goscopeProcessorOf(mp *m) *goscopeCallProcessor {
	p := &goscopeCalls.processors[mp.p.ptr().id]
	if *p == nil {
		goscopeNewProcessor(p)
	}
	return *p
}
