package main

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// goscopeRecorder records through the runtime's public functions alone. It is
// written in old Go, because any release may have to compile it.
type goscopeRecorder struct {
	order, out *goscopeRecorderFile
	maxBytes   int64

	finishing sync.Once

	mu                sync.Mutex
	tracing, sampling bool
	// handsOver says that the recorder's own CPU profile is about to take the samples.
	handsOver              bool
	headerWritten, drained chan struct{}
}

// goscopeRecorderExchange is set by the linker in a binary that 'goscope build' made.
var goscopeRecorderExchange string

// goscopeRecorderIsPrivileged is set where a program can have more rights than its user id tells.
var goscopeRecorderIsPrivileged func() bool

// goscopeRecorderOrderBase never looks beside a deployed binary, where others may be able to write.
func goscopeRecorderOrderBase() string {
	if goscopeRecorderExchange == "" && len(os.Args) > 0 {
		return os.Args[0]
	}
	base := os.Getenv("GOSCOPE_ORDER")
	os.Unsetenv("GOSCOPE_ORDER")
	if os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() ||
		goscopeRecorderIsPrivileged != nil && goscopeRecorderIsPrivileged() {
		return ""
	}
	return base
}

// goscopeRecorderStart reports whether this process is the one to record.
func goscopeRecorderStart(sampling bool) bool {
	base, link := goscopeRecorderOrderBase(), &goscopeRecorderLink
	if base == "" {
		return false
	}
	order, err := goscopeRecorderOpen(base + ".goscope")
	if err != nil {
		return false
	}
	text := make([]byte, 8<<10)
	n, _ := order.file.Read(text)
	tracePath, isWhole := link.order.parse(text[:n])
	if !isWhole {
		order.file.Close()
		return false
	}
	r := &goscopeRecorder{order: order, maxBytes: link.order.maxBytes}
	r.log("claimed", 0, "")
	if stream, err := goscopeRecorderOpen(base + ".goscope-stream"); err == nil {
		link.send = stream.write
	}
	r.out, err = goscopeRecorderOpen(tracePath)
	r.tracing, r.drained = err == nil && runtime.StartTrace() == nil, make(chan struct{})
	r.log("start", int64(runtime.GOMAXPROCS(0)), runtime.Version())
	r.sampling = sampling && link.order.cpuHz > 0
	if r.sampling {
		runtime.SetCPUProfileRate(int(link.order.cpuHz))
	}
	goscopeRecorderActive, link.handle = r, r.handle
	if r.tracing {
		// Programs close descriptors as they start, so the header is written before that.
		r.headerWritten = make(chan struct{})
		go goscopeRecorderReadTrace()
		<-r.headerWritten
	} else {
		close(r.drained)
	}
	if link.order.duration > 0 {
		time.AfterFunc(time.Duration(link.order.duration), goscopeRecorderTimeUp)
	}
	return true
}

// goscopeRecorderActive spares the goroutines a wrapper, which would hide their names.
var goscopeRecorderActive *goscopeRecorder

func goscopeRecorderTimeUp() { goscopeRecorderActive.finish("duration") }
func goscopeRecorderSizeUp() { goscopeRecorderActive.stopTrace("capped-near") }

func (r *goscopeRecorder) handle(event string) bool {
	switch event {
	case "is-tracing":
		select {
		case <-r.drained:
			return false
		default:
			return true
		}
	case "own-cpu-profile":
		r.handsOver = r.sampling
		return r.handsOver
	case "cpu-rate":
		handed := r.handsOver
		r.handsOver, r.sampling = false, r.sampling && !handed
		return handed
	case "cpu-profile":
		return !r.handsOver && r.yieldCPU(true)
	case "yielded-cpu":
		r.log("cpu-rate", 0, "")
	case "guest":
		r.stopTrace("yielded")
	case "exec":
		// The profiling timer would outlive exec and kill the next program.
		r.yieldCPU(false)
		r.finish(event)
	default:
		r.finish(event)
	}
	return true
}

// yieldCPU stops the samples, and reports whether nobody reads the last of them.
func (r *goscopeRecorder) yieldCPU(toProgram bool) bool {
	if profiles := goscopeRecorderLink.profiles; profiles != nil && toProgram {
		profiles("cpu-profile")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.sampling {
		return false
	}
	r.sampling = false
	runtime.SetCPUProfileRate(0)
	if toProgram {
		r.log("cpu-rate", 0, "")
	}
	return true
}

func (r *goscopeRecorder) stopTrace(why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tracing {
		r.tracing = false
		r.log(why, 0, "")
		runtime.StopTrace()
		<-r.drained
	}
}

func (r *goscopeRecorder) finish(cause string) {
	r.finishing.Do(func() {
		r.log("ending", 0, cause)
		r.stopTrace("stopping")
		if profiles := goscopeRecorderLink.profiles; profiles != nil {
			profiles(cause)
		}
		r.log("finished", 0, "")
	})
}

func goscopeRecorderReadTrace() {
	r := goscopeRecorderActive
	defer close(r.drained)
	// Stopping writes out what is buffered, so it has to begin short of the cap.
	stopAt := r.maxBytes / 4
	if margin := int64(32 << 20); r.maxBytes-margin > stopAt {
		stopAt = r.maxBytes - margin
	}
	var size int64
	var closed, stopping bool
	for data := runtime.ReadTrace(); data != nil; data = runtime.ReadTrace() {
		if closed {
			continue
		}
		if size+int64(len(data)) > r.maxBytes {
			r.log("capped", size, "")
			closed = true
		} else if err := r.out.write(data); err != nil {
			var errno syscall.Errno
			if pathErr, ok := err.(*os.PathError); ok {
				errno, _ = pathErr.Err.(syscall.Errno)
			}
			r.log("write-failed", size, goscopeRecorderItoa(int64(errno)))
			closed = true
		}
		if size == 0 {
			close(r.headerWritten)
		}
		size += int64(len(data))
		if !stopping && (closed || size > stopAt) {
			stopping = true
			go goscopeRecorderSizeUp()
		}
	}
	if !closed {
		r.log("flushed", size, "")
	}
}

func (r *goscopeRecorder) log(event string, value int64, detail string) {
	r.order.write(goscopeRecorderLine(event, value, detail))
}
