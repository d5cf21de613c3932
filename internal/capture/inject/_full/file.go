package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// goscopeFile is one of the recorder's files. The program may close its descriptor,
// and get the same number for a file of its own, so each use begins with a check.
type goscopeFile struct {
	name []byte // ends in NUL; a window's pipe has none
	mode int32
	fd   atomic.Int32
	mark int32 // what goscopeGetMark answers for fd
}

// goscopeFiles is complete before the program runs.
var goscopeFiles []*goscopeFile

func (f *goscopeFile) open(path string, mode int32) bool {
	f.name, f.mode = append([]byte(path), 0), mode|goscopeOpenMode()
	goscopeFiles = append(goscopeFiles, f)
	return f.reopen() >= 0
}

// reopen gets a descriptor that children do not inherit, moved clear of the low
// numbers, which programs expect to be theirs.
func (f *goscopeFile) reopen() int32 {
	if f.name == nil {
		return f.take(-1, 0)
	}
	return f.take(open(&f.name[0], f.mode, 0), goscopeHighFD)
}

const goscopeHighFD = 250

// take makes a descriptor the file's, under a number from the lowest on if it can.
func (f *goscopeFile) take(fd, lowest int32) int32 {
	if fd >= 0 {
		if high, errno := fcntl(fd, goscopeDupCloseOnExec, lowest); errno == 0 {
			closefd(fd)
			fd = high
		}
		for _, other := range goscopeFiles { // the mark does not tell them apart
			other.fd.CompareAndSwap(fd, -1)
		}
		fcntl(fd, goscopeSetMark, goscopeMark)
		f.mark, _ = fcntl(fd, goscopeGetMark, 0)
	}
	f.fd.Store(fd)
	return fd
}

// descriptor is negative if the file is lost.
func (f *goscopeFile) descriptor() int32 {
	fd := f.fd.Load()
	if mark, _ := fcntl(fd, goscopeGetMark, 0); fd >= 0 && mark == f.mark && fd == f.fd.Load() {
		return fd
	}
	return f.reopen()
}

func (f *goscopeFile) write(data []byte) (errno int32) {
	const badDescriptor = 9
	goscopeFreeze.writers.Add(1)
	for moved := nanotime(); len(data) > 0 && errno == 0; {
		fd := f.descriptor()
		switch n := goscopeWrite(fd, unsafe.Pointer(&data[0]), int32(len(data))); {
		case n >= 0:
			data, moved = data[n:], nanotime()
		case n == -_EINTR:
		case n == -_EAGAIN && goscopeAwaitsReader(moved):
		case n == -badDescriptor && fd >= 0:
			f.fd.Store(-1) // closed since the check
		default:
			errno = -n
		}
	}
	goscopeFreeze.writers.Add(-1)
	return errno
}

// goscopeWrite tells the scheduler about the call, so that a slow disk holds
// up neither a processor nor the garbage collector.
//
//go:nosplit
func goscopeWrite(fd int32, p unsafe.Pointer, n int32) int32 {
	if getg().m.preemptoff != "" { // the world is stopped, and would not give the processor back
		return write1(uintptr(fd), p, n)
	}
	entersyscall()
	n = write1(uintptr(fd), p, n)
	exitsyscall()
	return n
}
