package runtime

import (
	"internal/abi"
	"unsafe"
)

// The records of the stream, which package rawprofile describes and reads.
const (
	goscopeFramesRecord  = 'F'
	goscopeSampleRecord  = 'S'
	goscopeEndRecord     = 'E'
	goscopeMetricsRecord = 'M'
	goscopeClockRecord   = 'T'
	goscopeCallRecord    = 'K'
	goscopeSumsRecord    = 'C'

	goscopeImageRecord     = 'H'
	goscopeRegionRecord    = 'R'
	goscopeItabRecord      = 'I'
	goscopeFinalizerRecord = 'N'
	goscopeSchedulerRecord = 'D'
	goscopeGoroutineRecord = 'G'
	goscopeFrameRecord     = 'A'
	goscopeImageEndRecord  = 'Z'
)

// goscopeStream carries profiles and metrics to goscope, which encodes them. So
// the program links no encoder, and the buffer is no part of its heap.
var goscopeStream struct {
	sema  uint32 // guards the rest
	pipe  goscopeFile
	heard bool // someone listens
	named map[uintptr]struct{}
	used  int
}

var goscopeStreamBuffer [32 << 10]byte

// goscopeLockStream also tells the race detector, which watches maps even in this package.
func goscopeLockStream() {
	semacquire(&goscopeStream.sema)
	if raceenabled {
		raceacquire(unsafe.Pointer(&goscopeStream.sema))
	}
}

func goscopeUnlockStream() {
	if raceenabled {
		racerelease(unsafe.Pointer(&goscopeStream.sema))
	}
	semrelease(&goscopeStream.sema)
}

func goscopeFlushStream() {
	s := &goscopeStream
	s.heard = s.heard && s.pipe.write(goscopeStreamBuffer[:s.used]) == 0
	s.used = 0
}

func goscopePutByte(b byte) {
	s := &goscopeStream
	if s.used == len(goscopeStreamBuffer) {
		goscopeFlushStream()
	}
	goscopeStreamBuffer[s.used] = b
	s.used++
}

func goscopePut(n uint64) {
	for ; n >= 0x80; n >>= 7 {
		goscopePutByte(byte(n) | 0x80)
	}
	goscopePutByte(byte(n))
}

func goscopePutText[T string | []byte](text T) {
	goscopePut(uint64(len(text)))
	for i := range len(text) {
		goscopePutByte(text[i])
	}
}

func goscopePutTime() { goscopePut(uint64(goscopeWallTime())) }

// goscopePutFrames says, once, what is at a return address: a function, and those it was inlined into.
func goscopePutFrames(address uintptr) {
	if _, done := goscopeStream.named[address]; done {
		return
	}
	goscopeStream.named[address] = struct{}{}
	fn := findfunc(address - 1)
	if !fn.valid() {
		return
	}
	goscopePutByte(goscopeFramesRecord)
	goscopePut(uint64(address))
	unwinder, innermost := newInlineUnwinder(fn, address-1)
	for frame := innermost; frame.valid(); frame = unwinder.next(frame) {
		if source := unwinder.srcFunc(frame); frame == innermost || source.funcID != abi.FuncIDWrapper {
			file, line := unwinder.fileLine(frame)
			goscopePut(uint64(frame.pc + 1))
			goscopePutText(source.name())
			goscopePutText(file)
			goscopePut(uint64(line))
			goscopePut(uint64(source.startLine))
		}
	}
	goscopePut(0)
}
