package main

import (
	goscopeRuntime "runtime"
	goscopePprof "runtime/pprof"
	goscopeTrace "runtime/trace"
	goscopeAtomic "sync/atomic"
	goscopeSyscall "syscall"
	goscopeTime "time"
)

// goscopeRecorderSleeps is set by the linker in a binary that 'goscope build' made.
var goscopeRecorderSleeps string

// goscopeRecorderPipes has the reading and the writing end of each pipe that package sleeper describes.
type goscopeRecorderPipes struct {
	ends [8]int
	// These are closed once goscope wants the window to end, and once it has gone.
	enough, abandoned chan struct{}
	// stalled gets a value when goscope has stopped reading.
	stalled          chan bool
	traced, maxBytes int64
}

// The ends that the recorder uses.
const (
	goscopeRecorderBell   = 0
	goscopeRecorderRinger = 1
	goscopeRecorderLog    = 3
	goscopeRecorderTrace  = 5
	goscopeRecorderStream = 7
)

var _ = goscopeRecorderFallAsleep()

func goscopeRecorderFallAsleep() bool {
	if goscopeRecorderSleeps != "" && goscopeRecorderLink.handle == nil {
		goscopeRecorderLink.handle = goscopeRecorderYieldCPU
		go goscopeRecorderServe()
	}
	return true
}

// goscopeRecorderLatest is the profiler of the latest window.
var goscopeRecorderLatest goscopeAtomic.Pointer[goscopeRecorderProfiler]

// goscopeRecorderYieldCPU gives up the CPU profiler if the program wants it, and before
// an exec, since its timer would kill the next program.
func goscopeRecorderYieldCPU(event string) bool {
	if profiler := goscopeRecorderLatest.Load(); profiler != nil && (event == "exec" || event == "cpu-profile") {
		profiler.handle("cpu-profile")
	}
	return false
}

func goscopeRecorderServe() {
	for {
		pipes := &goscopeRecorderPipes{
			enough: make(chan struct{}), abandoned: make(chan struct{}), stalled: make(chan bool, 1),
		}
		if pipes.open() {
			text := make([]byte, 4<<10)
			var order goscopeRecorderOrder
			if _, isWhole := order.parse(text[:pipes.readBell(text)]); isWhole {
				pipes.recordWindow(order)
			}
		} else {
			goscopeTime.Sleep(goscopeTime.Second)
		}
		for end := range pipes.ends {
			pipes.close(end)
		}
	}
}

func goscopeRecorderControl(fd, command, value int) (int, bool) {
	result, _, errno := goscopeSyscall.Syscall(goscopeSyscall.SYS_FCNTL, uintptr(fd), uintptr(command), uintptr(value))
	return int(result), errno == 0
}

func (p *goscopeRecorderPipes) open() bool {
	lowest := 250
	var pair [2]int
	for end := range p.ends {
		if end%2 == 0 && goscopeSyscall.Pipe2(pair[:], goscopeSyscall.O_CLOEXEC) != nil {
			return false
		}
		high, ok := goscopeRecorderControl(pair[end%2], goscopeSyscall.F_DUPFD_CLOEXEC, lowest)
		goscopeSyscall.Close(pair[end%2])
		if ok {
			goscopeRecorderControl(high, goscopeSyscall.F_SETFL, goscopeSyscall.O_NOATIME|end%2*goscopeSyscall.O_NONBLOCK)
			p.ends[end], lowest = high, high+1
		}
	}
	return p.descriptor(goscopeRecorderBell) >= 0
}

// descriptor is negative if the program has closed the end.
func (p *goscopeRecorderPipes) descriptor(end int) int {
	flags, ok := goscopeRecorderControl(p.ends[end], goscopeSyscall.F_GETFL, 0)
	if p.ends[end] == 0 || !ok || flags&goscopeSyscall.O_NOATIME == 0 {
		return -1
	}
	return p.ends[end]
}

func (p *goscopeRecorderPipes) close(end int) {
	goscopeSyscall.Close(p.descriptor(end))
	p.ends[end] = 0
}

func (p *goscopeRecorderPipes) readBell(text []byte) int {
	for {
		n, err := goscopeSyscall.Read(p.descriptor(goscopeRecorderBell), text)
		if err == nil {
			return n
		} else if err != goscopeSyscall.EINTR {
			return 0
		}
	}
}

// write gives up on a goscope that is gone, or has not read for some seconds.
func (p *goscopeRecorderPipes) write(end int, data []byte) error {
	for moved := goscopeTime.Now(); len(data) > 0; {
		n, err := goscopeSyscall.Write(p.descriptor(end), data)
		if err == nil {
			data, moved = data[n:], goscopeTime.Now()
			continue
		}
		if err != goscopeSyscall.EAGAIN || goscopeTime.Since(moved) > 5*goscopeTime.Second {
			p.close(end)
			select {
			case p.stalled <- true:
			default:
			}
			return err
		}
		select {
		case <-p.abandoned:
			return err
		case <-goscopeTime.After(goscopeTime.Millisecond):
		}
	}
	return nil
}

func (p *goscopeRecorderPipes) log(event string, value int64, detail string) {
	p.write(goscopeRecorderLog, goscopeRecorderLine(event, value, detail))
}

// Write takes the trace.
func (p *goscopeRecorderPipes) Write(data []byte) (int, error) {
	before := p.traced
	p.traced += int64(len(data))
	if p.traced <= p.maxBytes {
		return len(data), p.write(goscopeRecorderTrace, data)
	}
	if before <= p.maxBytes {
		p.log("capped", before, "")
	}
	return len(data), nil
}

var goscopeRecorderAwake = make(chan *goscopeRecorderPipes, 1)

func goscopeRecorderWatchBell() {
	p := <-goscopeRecorderAwake
	ring := make([]byte, 1)
	if p.readBell(ring) > 0 {
		close(p.enough)
		for p.readBell(ring) > 0 {
		}
	}
	close(p.abandoned)
}

// goscopeRecorderHasBlocked says that the block profile's samples are the recorder's. Go does not tell the rate.
var goscopeRecorderHasBlocked bool

func (p *goscopeRecorderPipes) recordWindow(o goscopeRecorderOrder) {
	p.close(goscopeRecorderRinger)
	goscopeRecorderAwake <- p
	go goscopeRecorderWatchBell()
	if o.blockNanos > 0 && (goscopeRecorderHasBlocked || goscopePprof.Lookup("block").Count() == 0) {
		goscopeRecorderHasBlocked = true
		goscopeRuntime.SetBlockProfileRate(int(o.blockNanos))
		defer goscopeRuntime.SetBlockProfileRate(0)
		p.log("block-rate", o.blockNanos, "")
	}
	if o.mutexFraction > 0 && goscopeRuntime.SetMutexProfileFraction(-1) == 0 {
		goscopeRuntime.SetMutexProfileFraction(int(o.mutexFraction))
		defer goscopeRuntime.SetMutexProfileFraction(0)
	}
	p.log("mutex-rate", int64(goscopeRuntime.SetMutexProfileFraction(-1)), "")
	profiler := &goscopeRecorderProfiler{order: o}
	profiler.send = func(record []byte) error { return p.write(goscopeRecorderStream, record) }
	if o.memBytes > 0 {
		goscopeRuntime.GC() // or what was allocated since the last cycle would count for the window
	}
	profiler.sendProfiles()
	profiler.start(o.cpuHz > 0)
	goscopeRecorderLatest.Store(profiler)

	p.maxBytes = o.maxBytes
	tracing := o.wants&goscopeRecorderWantTrace != 0 && goscopeTrace.Start(p) == nil
	if !tracing && o.wants&goscopeRecorderWantTrace != 0 {
		p.log("tracer-taken", 0, "")
	}
	p.log("start", int64(goscopeRuntime.GOMAXPROCS(0)), goscopeRuntime.Version())
	var timeUp <-chan goscopeTime.Time
	if o.duration > 0 {
		timeUp = goscopeTime.After(goscopeTime.Duration(o.duration))
	}
	select {
	case <-timeUp:
	case <-p.enough:
	case <-p.abandoned:
	case <-p.stalled:
	}
	p.log("ending", 0, "duration")
	if tracing {
		goscopeTrace.Stop()
		p.log("flushed", p.traced, "")
	}
	profiler.handle("duration")
	p.log("finished", 0, "")
}
