package runtime

import "unsafe"

// goscopeOrder is what goscope asked for in the order file, whose format is
// described in order.go of package inject.
var goscopeOrder struct {
	file                                       goscopeFile
	claimed                                    bool
	maxBytes, duration, period, wants          int64
	cpuHz, memBytes, blockNanos, mutexFraction int64
	keepCallsFrom, heapFrom, heapTo, heapAt    int64
	tracePath                                  string
}

// The bits of goscopeOrder.wants.
const (
	goscopeWantTrace = 1 << iota
	goscopeWantStream
	goscopeWantGoroutines
	goscopeWantLeaks
	goscopeWantMetrics
	goscopeWantCalls
	goscopeWantTSC
)

// goscopeClaimOrder reports whether this process is the one to record.
func goscopeClaimOrder() bool {
	if len(argslice) == 0 || argslice[0] == "" || argslice[0][0] != '/' || isSecureMode() {
		return false
	}
	const readWrite = 2
	o := &goscopeOrder
	if !o.file.open(argslice[0]+".goscope", readWrite) {
		return false
	}
	text := make([]byte, 8<<10)
	n := read(o.file.fd.Load(), unsafe.Pointer(&text[0]), int32(len(text)))
	if n <= 0 || text[n-1] != 0 {
		closefd(o.file.fd.Load())
		return false
	}
	text = text[:n-1]
	for _, n := range []*int64{
		&o.maxBytes, &o.duration, &o.cpuHz, &o.wants, &o.period,
		&o.memBytes, &o.blockNanos, &o.mutexFraction, &o.keepCallsFrom, &o.heapFrom, &o.heapTo, &o.heapAt,
	} {
		*n, text = goscopeCutNumber(text)
	}
	o.tracePath, o.claimed = string(text), true
	goscopeLog("claimed", 0, "")
	return true
}

func goscopeCutNumber(text []byte) (n int64, rest []byte) {
	for i, c := range text {
		if c == ' ' {
			return n, text[i+1:]
		}
		n = n*10 + int64(c-'0')
	}
	return n, nil
}

// goscopeLog appends an event to the order file.
func goscopeLog(event string, value int64, detail string) {
	line := []byte(event + " " + goscopeItoa(goscopeWallTime()) + " " + goscopeItoa(value) + " " + detail + "\n")
	write1(uintptr(goscopeOrder.file.descriptor()), noescape(unsafe.Pointer(&line[0])), int32(len(line)))
}

// GoscopeCountTest lets package testing say what it runs, since no stack tells subtests apart.
func GoscopeCountTest(event, name string) {
	if goscopeRec.on {
		goscopeAsOwn(func() { goscopeLog(event, 0, name) })
	}
}

func goscopeItoa(n int64) string {
	digit := "0123456789"[n%10:][:1]
	if n < 10 {
		return digit
	}
	return goscopeItoa(n/10) + digit
}
