package os

import (
	"runtime"
	"sync"
	"syscall"
	"time"
)

// goscopeRecorder records through the runtime's public functions alone. It is
// written in old Go, because any release may have to compile it.
type goscopeRecorder struct {
	order, out *File
	maxBytes   int64

	mu                sync.Mutex
	tracing, sampling bool
	drained           chan struct{}
}

// The order file's format is described in order.go of package inject.
func init() {
	if len(Args) == 0 {
		return
	}
	order, err := OpenFile(Args[0]+".goscope", O_RDWR, 0)
	if err != nil {
		return
	}
	text := make([]byte, 8<<10)
	n, _ := order.Read(text)
	if n == 0 || text[n-1] != 0 {
		order.Close()
		return
	}
	maxBytes, text := goscopeRecorderCutNumber(text[:n-1])
	duration, text := goscopeRecorderCutNumber(text)
	cpuHz, path := goscopeRecorderCutNumber(text)
	for len(path) > 0 && path[0] >= '0' && path[0] <= '9' { // the rest is about profiles
		_, path = goscopeRecorderCutNumber(path)
	}
	r := &goscopeRecorder{order: order, maxBytes: maxBytes, tracing: true, sampling: true, drained: make(chan struct{})}
	r.log("claimed", 0, "")
	if r.out, err = OpenFile(string(path), O_WRONLY, 0); err != nil || runtime.StartTrace() != nil {
		return
	}
	r.log("start", int64(runtime.GOMAXPROCS(0)), runtime.Version())
	runtime.SetCPUProfileRate(int(cpuHz))
	goscopeRecorderActive, goscopeRecorderHook = r, r.handle
	go goscopeRecorderReadTrace()
	if duration > 0 {
		time.AfterFunc(time.Duration(duration), goscopeRecorderTimeUp)
	}
}

// goscopeRecorderActive spares the goroutines a wrapper, which would hide their names.
var goscopeRecorderActive *goscopeRecorder

func goscopeRecorderTimeUp() { goscopeRecorderActive.finish("duration") }
func goscopeRecorderSizeUp() { goscopeRecorderActive.finish("size") }

func (r *goscopeRecorder) handle(event string) bool {
	switch event {
	case "is-tracing":
		select {
		case <-r.drained:
			return false
		default:
			return true
		}
	case "cpu-profile":
		stopped := r.stopSampling()
		if stopped {
			r.log("cpu-rate", 0, "")
		}
		return stopped
	case "exec":
		// The profiling timer would outlive exec and kill the next program.
		r.stopSampling()
	}
	r.finish(event)
	return true
}

func (r *goscopeRecorder) stopSampling() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.sampling {
		return false
	}
	r.sampling = false
	runtime.SetCPUProfileRate(0)
	return true
}

func (r *goscopeRecorder) finish(cause string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tracing {
		r.tracing = false
		r.log("ending", 0, cause)
		runtime.StopTrace()
		<-r.drained
		r.log("finished", 0, "")
	}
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
		} else if _, err := r.out.Write(data); err != nil {
			var errno syscall.Errno
			if pathErr, ok := err.(*PathError); ok {
				errno, _ = pathErr.Err.(syscall.Errno)
			}
			r.log("write-failed", size, goscopeRecorderItoa(int64(errno)))
			closed = true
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
	r.order.WriteString(event + " " + goscopeRecorderItoa(time.Now().UnixNano()) + " " + goscopeRecorderItoa(value) + " " + detail + "\n")
}

func goscopeRecorderCutNumber(text []byte) (n int64, rest []byte) {
	for i, c := range text {
		if c == ' ' {
			return n, text[i+1:]
		}
		n = n*10 + int64(c-'0')
	}
	return n, nil
}

func goscopeRecorderItoa(n int64) string {
	digit := "0123456789"[n%10:][:1]
	if n < 10 {
		return digit
	}
	return goscopeRecorderItoa(n/10) + digit
}
