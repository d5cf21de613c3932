package runtime

import (
	"internal/stringslite"
	"unsafe"
)

// goscopeExchange is set by the linker in a binary that 'goscope build' made.
var goscopeExchange string

// goscopeOrder is what goscope asked for, in the format that order.go of package inject describes.
var goscopeOrder struct {
	file goscopeFile
	// base is what the names of the order's files begin with. A window's order has none.
	base                                       string
	claimed, isWindow                          bool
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
	const readWrite = 2
	o := &goscopeOrder
	o.base = goscopeOrderBase()
	if o.base == "" || o.base[0] != '/' || isSecureMode() || !o.file.open(o.base+".goscope", readWrite) {
		return false
	}
	text := make([]byte, 8<<10)
	n := read(o.file.fd.Load(), unsafe.Pointer(&text[0]), int32(len(text)))
	o.claimed = goscopeParseOrder(text[:max(n, 0)])
	if o.claimed {
		goscopeLog("claimed", 0, "")
	} else {
		closefd(o.file.fd.Load())
	}
	return o.claimed
}

// goscopeOrderBase never looks beside a deployed binary, where others may be able to write.
func goscopeOrderBase() string {
	if goscopeExchange == "" && len(argslice) > 0 {
		return argslice[0]
	}
	for i, variable := range envs {
		if base, ok := stringslite.CutPrefix(variable, "GOSCOPE_ORDER="); ok {
			envs = append(envs[:i], envs[i+1:]...)
			return base
		}
	}
	return ""
}

func goscopeParseOrder(text []byte) (isWhole bool) {
	if len(text) == 0 || text[len(text)-1] != 0 {
		return false
	}
	o := &goscopeOrder
	text = text[:len(text)-1]
	for _, n := range []*int64{
		&o.maxBytes, &o.duration, &o.cpuHz, &o.wants, &o.period,
		&o.memBytes, &o.blockNanos, &o.mutexFraction, &o.keepCallsFrom, &o.heapFrom, &o.heapTo, &o.heapAt,
	} {
		*n, text = goscopeCutNumber(text)
	}
	o.tracePath = string(text)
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

// goscopeLog appends an event to the order file, or to the pipe that stands for it.
func goscopeLog(event string, value int64, detail string) {
	line := []byte(event + " " + goscopeItoa(goscopeWallTime()) + " " + goscopeItoa(value) + " " + detail + "\n")
	write1(uintptr(goscopeOrder.file.descriptor()), noescape(unsafe.Pointer(&line[0])), int32(len(line)))
}

// GoscopeCountTest lets package testing say what it runs, since no stack tells subtests apart.
func GoscopeCountTest(event, name string) {
	if goscopeRec.on.Load() {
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
