package runtime

import "internal/runtime/atomic"

// goscopeGuest is the program's own use of the tracer. It joins and leaves
// between generations, each of which is a valid trace once it has the header.
var goscopeGuest struct {
	sema    uint32 // orders StartTrace and StopTrace
	started atomic.Bool
	lastGen atomic.Uintptr // 0 until StopTrace

	joining, joined chan struct{}
	reading         bool // the recorder's reader is lending to the guest

	reader   atomic.Uint64 // the goroutine that reads for the guest
	lent     chan []byte
	returned chan struct{}
	holding  bool // the guest's reader has a buffer to return
}

func goscopeInitGuest() {
	guest := &goscopeGuest
	guest.sema = 1
	guest.joining = make(chan struct{}, 1)
	guest.joined = make(chan struct{}, 1)
	guest.lent = make(chan []byte)
	guest.returned = make(chan struct{})
}

func goscopeGuestStartTrace() error {
	guest := &goscopeGuest
	semacquire(&guest.sema)
	defer semrelease(&guest.sema)
	if guest.started.Load() {
		return errorString("tracing is already enabled")
	}
	guest.started.Store(true)
	guest.lastGen.Store(0)
	guest.joining <- struct{}{}
	// Calling traceAdvance here could wait for a guest reader that has yet to start.
	goscopeRequestAdvance()
	<-guest.joined
	return nil
}

func goscopeGuestStopTrace() {
	guest := &goscopeGuest
	semacquire(&guest.sema)
	defer semrelease(&guest.sema)
	if guest.started.Load() {
		guest.lastGen.Store(trace.gen.Load())
		traceAdvance(false)
		guest.started.Store(false)
	}
}

func goscopeGuestReadTrace() []byte {
	guest := &goscopeGuest
	guest.reader.Store(getg().goid)
	if guest.holding {
		guest.holding = false
		guest.returned <- struct{}{}
	}
	data := <-guest.lent
	if data != nil {
		guest.holding = true
	}
	return data
}

// goscopeLendToGuest waits until the guest is done with data, because the
// flight recorder relies on having seen a generation when traceAdvance returns.
func goscopeLendToGuest(data []byte) {
	if guest := &goscopeGuest; guest.reading {
		guest.lent <- data
		<-guest.returned
	}
}

// goscopeChangeGuest runs at the end of each generation.
func goscopeChangeGuest(header []byte) {
	guest := &goscopeGuest
	if last := guest.lastGen.Load(); guest.reading && last != 0 && trace.readerGen.Load() >= last {
		guest.reading = false
		guest.lent <- nil
	}
	select {
	case <-guest.joining:
		guest.reading = true
		guest.joined <- struct{}{}
		goscopeLendToGuest(header)
	default:
	}
}
