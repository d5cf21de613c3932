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

	mu                     sync.Mutex
	tracing, sampling      bool
	headerWritten, drained chan struct{}
}

// goscopeRecorderFile is a file whose descriptor the program may close, and get again for one of its own.
type goscopeRecorderFile struct {
	mu     sync.Mutex
	file   *os.File
	info   os.FileInfo
	former []*os.File // kept, since their finalizers would close the program's files
}

func goscopeRecorderOpen(path string) (*goscopeRecorderFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	return &goscopeRecorderFile{file: file, info: info}, err
}

func (f *goscopeRecorderFile) write(data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for tries := 1; ; tries++ {
		err := f.writeOnce(data)
		// The descriptor may be closed at any moment.
		if pathErr, ok := err.(*os.PathError); !ok || pathErr.Err != syscall.EBADF || tries == 8 {
			return err
		}
	}
}

func (f *goscopeRecorderFile) writeOnce(data []byte) error {
	if info, err := f.file.Stat(); err != nil || !os.SameFile(info, f.info) {
		again, err := goscopeRecorderOpen(f.file.Name())
		if again == nil {
			return err
		}
		f.file, f.former = again.file, append(f.former, f.file)
	}
	_, err := f.file.Write(data)
	return err
}

// goscopeRecorderStart reports whether this process is the one to record.
// The order file's format is described in order.go of package inject.
func goscopeRecorderStart(sampling bool) bool {
	if len(os.Args) == 0 {
		return false
	}
	order, err := goscopeRecorderOpen(os.Args[0] + ".goscope")
	if err != nil {
		return false
	}
	text := make([]byte, 8<<10)
	n, _ := order.file.Read(text)
	if n == 0 || text[n-1] != 0 {
		order.file.Close()
		return false
	}
	maxBytes, text := goscopeRecorderCutNumber(text[:n-1])
	duration, text := goscopeRecorderCutNumber(text)
	cpuHz, path := goscopeRecorderCutNumber(text)
	for len(path) > 0 && path[0] >= '0' && path[0] <= '9' { // the rest is about profiles
		_, path = goscopeRecorderCutNumber(path)
	}
	r := &goscopeRecorder{order: order, maxBytes: maxBytes, tracing: true, sampling: sampling}
	r.drained = make(chan struct{})
	r.log("claimed", 0, "")
	r.out, err = goscopeRecorderOpen(string(path))
	if err != nil || runtime.StartTrace() != nil {
		return false
	}
	r.log("start", int64(runtime.GOMAXPROCS(0)), runtime.Version())
	if sampling {
		runtime.SetCPUProfileRate(int(cpuHz))
	}
	goscopeRecorderActive, goscopeRecorderHook = r, r.handle
	// Programs close descriptors as they start, so the header is written before that.
	r.headerWritten = make(chan struct{})
	go goscopeRecorderReadTrace()
	<-r.headerWritten
	if duration > 0 {
		time.AfterFunc(time.Duration(duration), goscopeRecorderTimeUp)
	}
	return true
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
	now := goscopeRecorderItoa(time.Now().UnixNano())
	r.order.write([]byte(event + " " + now + " " + goscopeRecorderItoa(value) + " " + detail + "\n"))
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
