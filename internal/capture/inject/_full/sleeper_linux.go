package runtime

import "unsafe"

// goscopeSleeper waits for goscope, as package sleeper describes. A thread without a processor
// does the waiting, as sysmon does, so the scheduler still sees a deadlock.
var goscopeSleeper struct {
	// ends has the reading and the writing end of each pipe. With both held, no write raises SIGPIPE.
	ends [8]*goscopeFile
	// These ends have no other use.
	bell, ringer, logOut, traceOut, streamOut goscopeFile

	lock   mutex // held from when the thread is told to listen until the goroutine is parked
	g      guintptr
	listen note

	order  [4 << 10]byte
	length int32
}

const (
	goscopeSetFlags = 4
	// goscopeNoATime means nothing for a pipe, and /proc shows it.
	goscopeNoATime = 0x40000
)

func goscopeFallAsleep() {
	s := &goscopeSleeper
	if disableMemoryProfiling { // the linker saw no reader of the profile
		MemProfileRate = 512 << 10
	}
	goscopeOrder.isWindow = true
	goscopeOrder.file.name = nil
	s.ends = [...]*goscopeFile{
		&s.bell, &s.ringer, &s.logOut, &goscopeOrder.file, &s.traceOut, &goscopeRec.out, &s.streamOut,
		&goscopeStream.pipe,
	}
	goscopeFiles = append(goscopeFiles[:0], s.ends[:]...)
	goscopeInitGuest()
	goscopeWindow.tracerFree = 1
	if goscopeOpenPipes() {
		newm(goscopeListen, nil, -1)
		go goscopeServe()
	}
}

// goscopeOpenPipes gives the ends rising numbers, by which goscope tells them apart.
func goscopeOpenPipes() bool {
	s := &goscopeSleeper
	for _, end := range s.ends {
		end.fd.Store(-1)
	}
	lowest := int32(goscopeHighFD)
	for i := 0; i < len(s.ends); i += 2 {
		r, w, errno := pipe2(_O_CLOEXEC)
		if errno != 0 {
			goscopeClosePipes()
			return false
		}
		r = s.ends[i].take(r, lowest)
		w = s.ends[i+1].take(w, r+1)
		fcntl(r, goscopeSetFlags, goscopeNoATime)
		fcntl(w, goscopeSetFlags, goscopeNoATime|_O_NONBLOCK)
		lowest = w + 1
	}
	return true
}

func goscopeClosePipes() {
	for _, end := range goscopeSleeper.ends {
		end.close()
	}
}

func (f *goscopeFile) close() {
	if fd := f.descriptor(); fd >= 0 {
		f.fd.Store(-1)
		closefd(fd)
	}
}

// goscopeListen is the thread. It has no processor, so it must not allocate or store a pointer.
//
//go:nowritebarrierrec
func goscopeListen() {
	lock(&sched.lock)
	sched.nmsys++
	checkdead()
	unlock(&sched.lock)
	for s := &goscopeSleeper; ; {
		notesleep(&s.listen)
		noteclear(&s.listen)
		for s.length = -_EINTR; s.length == -_EINTR; {
			fd := s.bell.fd.Load()
			if mark, _ := fcntl(fd, goscopeGetMark, 0); mark != s.bell.mark { // the program has closed it
				fd = -1
			}
			s.length = read(fd, unsafe.Pointer(&s.order[0]), int32(len(s.order)))
		}
		lock(&s.lock)
		var woken gList
		woken.push(s.g.ptr())
		injectglist(&woken)
		unlock(&s.lock)
	}
}

func goscopeServe() {
	s := &goscopeSleeper
	getg().parentGoid = goscopeOwnMark
	s.g.set(getg())
	for {
		lock(&s.lock)
		notewakeup(&s.listen)
		goparkunlock(&s.lock, waitReasonTraceReaderBlocked, traceBlockSystemGoroutine, 1)
		if goscopeParseOrder(s.order[:max(s.length, 0)]) && goscopeExit.goroutine.Load() == 0 {
			s.ringer.close() // so that the bell's pipe ends when goscope does
			fcntl(s.bell.descriptor(), goscopeSetFlags, goscopeNoATime|_O_NONBLOCK)
			goscopeRecordWindow()
		}
		// New pipes hold nothing of this window. They may have to wait for free descriptors.
		goscopeClosePipes()
		for !goscopeOpenPipes() {
			notetsleepg(new(note), 1e9)
		}
	}
}
