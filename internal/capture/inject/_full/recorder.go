package runtime

import (
	"internal/runtime/atomic"
	"internal/trace/tracev2"
)

// goscopeRec is the recorder. Its goroutines start in functions of this
// package, which hides them from Stack and NumGoroutine.
var goscopeRec struct {
	on, tracing atomic.Bool
	reader      *g
	out         goscopeFile
	drained     chan struct{} // closed when the reader has had the last of the trace

	wholeBytes atomic.Int64 // the size of the finished generations in the file
	closed     atomic.Bool  // the file takes no more data

	advanceWanted chan struct{}
	finishing     atomic.Uint32
	finished      atomic.Uint32
	done          chan struct{} // closed when finished is set
	giveUp        timer

	cause      string // of finishing; read only after lastWanted is closed
	lastWanted chan struct{}
	// dropFinalizers keeps the last GC cycle from running code that the program would not have.
	dropFinalizers atomic.Bool
}

// goscopeFlushLimit keeps a stuck flush from keeping the program alive.
const goscopeFlushLimit = 10e9

// goscopeStart stands in for gcenable, the last step before packages are initialized.
func goscopeStart() {
	gcenable()
	goscopeAsOwn(goscopeRecord)
}

func goscopeRecord() {
	goscopeStream.sema = 1
	goscopeFreeze.check.init(goscopeCheckFreeze, (*wakeableSleep)(nil))
	goscopeRec.giveUp.init(func(any, uintptr, int64) { goscopeMarkFinished() }, (*wakeableSleep)(nil))
	if goscopeClaimOrder() {
		goscopeRecordRun()
	} else if goscopeExchange != "" {
		goscopeFallAsleep()
	}
}

// goscopeRecordRun records the program from its start.
func goscopeRecordRun() {
	r, o := &goscopeRec, &goscopeOrder
	if o.wants&goscopeWantStream != 0 {
		goscopeSetRates()
		goscopeStartSampler(goscopeStream.pipe.open(o.base+".goscope-stream", _O_WRONLY), false)
	}
	goscopeInitGuest()
	r.tracing.Store(o.wants&goscopeWantTrace != 0 && r.out.open(o.tracePath, _O_WRONLY) && StartTrace() == nil)
	goscopeBegin()
	go goscopeConclude()
	go goscopeWatchSignals()
	go goscopeWatchProgram()
	go goscopeKeepTime()
}

// goscopeBegin takes over once the tracer and the sampler have been started.
func goscopeBegin() {
	r := &goscopeRec
	r.lastWanted, r.done, r.drained = make(chan struct{}), make(chan struct{}), make(chan struct{})
	r.wholeBytes.Store(0)
	r.closed.Store(false)
	r.finishing.Store(0)
	r.finished.Store(0)
	r.on.Store(true)
	goscopeLog("start", int64(gomaxprocs), buildVersion)
	if r.tracing.Load() {
		if r.advanceWanted == nil {
			r.advanceWanted = make(chan struct{}, 1)
			go goscopeAdvanceTrace()
		}
		go goscopeReadTrace()
	}
	goscopeSetSampling(true)
}

// GoscopeTracing lets runtime/trace see that annotations are being recorded.
func GoscopeTracing() bool { return goscopeRec.tracing.Load() }

// goscopeReadTrace is the tracer's one real reader.
func goscopeReadTrace() {
	r := &goscopeRec
	r.reader = getg()
	header := ReadTrace()
	size := goscopeSave(header, 0)
	defer close(r.drained)
	for data := ReadTrace(); data != nil; data = ReadTrace() {
		size = goscopeSave(data, size)
		goscopeLendToGuest(data)
		if len(data) == 1 && data[0] == byte(tracev2.EvEndOfGeneration) {
			if !r.closed.Load() {
				r.wholeBytes.Store(size)
			}
			goscopeChangeGuest(header)
		}
	}
}

// goscopeSave appends data to a file of the given size, and returns the new size.
func goscopeSave(data []byte, size int64) int64 {
	r := &goscopeRec
	if r.closed.Load() {
		return size
	}
	size += int64(len(data))
	if size > goscopeOrder.maxBytes {
		goscopeClose("capped", "")
		return size
	}
	if errno := r.out.write(data); errno != 0 {
		goscopeClose("write-failed", goscopeItoa(int64(errno)))
		return size
	}
	// Only whole generations can be read, so they shrink as the cap comes near.
	if whole := r.wholeBytes.Load(); size-whole > (goscopeOrder.maxBytes-whole)/4 {
		goscopeRequestAdvance()
	}
	return size
}

func goscopeClose(event, detail string) {
	if r := &goscopeRec; !r.closed.Load() {
		r.closed.Store(true)
		goscopeLog(event, r.wholeBytes.Load(), detail)
	}
}

func goscopeRequestAdvance() {
	select {
	case goscopeRec.advanceWanted <- struct{}{}:
	default:
	}
}

// goscopeAdvanceTrace ends generations for those who cannot wait for the reader.
func goscopeAdvanceTrace() {
	for range goscopeRec.advanceWanted {
		traceAdvance(false)
	}
}

// goscopeConclude does the work of goscopeFinish, whose caller is frozen.
func goscopeConclude() {
	r := &goscopeRec
	<-r.lastWanted
	if r.tracing.Load() {
		traceAdvance(false)
		goscopeClose("flushed", "")
	}
	goscopeSendLast(r.cause)
	goscopeLog("finished", 0, "")
	r.giveUp.stop()
	goscopeMarkFinished()
}

// goscopeFinish ends the recording, and returns once goscope has everything
// so far. The tracer stays on, because the program may be using it too.
func goscopeFinish(cause string) {
	r := &goscopeRec
	mp := acquirem() // or a signal could freeze this goroutine half-way
	if r.finishing.CompareAndSwap(0, 1) {
		goscopeStopCalls()
		goscopeLog("ending", 0, cause)
		r.giveUp.reset(nanotime()+goscopeFlushLimit, 0)
		goscopeFreeze.began.Store(true)
		goscopeFreeze.check.reset(nanotime()+goscopeFreezeCheck, 0)
		goscopeSetFrozen(true)
		r.cause = cause
		close(r.lastWanted)
	}
	releasem(mp)
	<-r.done
}

func goscopeMarkFinished() {
	if goscopeRec.finished.CompareAndSwap(0, 1) {
		goscopeEndFreeze(goscopeRec.cause)
		close(goscopeRec.done)
	}
}
