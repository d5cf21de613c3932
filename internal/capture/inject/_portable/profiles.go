package main

// The names keep clear of those in the program's own package.
import (
	goscopeBytes "bytes"
	goscopeOS "os"
	goscopeRuntime "runtime"
	goscopePprof "runtime/pprof"
	goscopeSync "sync"
	goscopeTime "time"
)

// goscopeRecorderProfiler sends the profiles of runtime/pprof, and the metrics, as package rawprofile describes.
type goscopeRecorderProfiler struct {
	order goscopeRecorderOrder
	send  func([]byte) error

	mu   goscopeSync.Mutex
	cpu  *goscopeBytes.Buffer // nil unless the CPU profiler is the recorder's
	over chan struct{}
}

// goscopeRecorderProfiling spares the goroutine a wrapper, which would hide its name.
var goscopeRecorderProfiling = make(chan *goscopeRecorderProfiler, 1)

// This runs once the imported packages are initialized, and before main's own init functions.
var _ = goscopeRecorderStartProfiles()

func goscopeRecorderStartProfiles() bool {
	link := &goscopeRecorderLink
	if link.send == nil {
		return false
	}
	o := link.order
	if o.memBytes > 0 {
		goscopeRuntime.MemProfileRate = int(o.memBytes)
	}
	if o.blockNanos > 0 {
		goscopeRuntime.SetBlockProfileRate(int(o.blockNanos))
	}
	if o.mutexFraction > 0 {
		goscopeRuntime.SetMutexProfileFraction(int(o.mutexFraction))
	}
	p := &goscopeRecorderProfiler{order: o, send: link.send}
	p.start(goscopeRecorderTell("own-cpu-profile"))
	link.profiles = p.handle
	return true
}

func (p *goscopeRecorderProfiler) start(withCPU bool) {
	p.over = make(chan struct{})
	if cpu := new(goscopeBytes.Buffer); withCPU && goscopePprof.StartCPUProfile(cpu) == nil {
		p.cpu = cpu
	}
	p.sendReading()
	goscopeRecorderProfiling <- p
	go goscopeRecorderSample()
}

// goscopeRecorderSample takes profiles less often than the full recorder, since their garbage counts as the program's.
func goscopeRecorderSample() {
	p, start := <-goscopeRecorderProfiling, goscopeTime.Now()
	var profiled goscopeTime.Duration
	for age := goscopeTime.Duration(0); ; age = goscopeTime.Since(start) {
		select {
		case <-p.over:
			return
		case <-goscopeTime.After(100*goscopeTime.Millisecond + age/100):
		}
		period := goscopeTime.Duration(p.order.period)
		if period == 0 {
			period = 2*goscopeTime.Second + age/4
		}
		isDue := age-profiled >= period || p.order.period == 0 && age-profiled >= goscopeTime.Minute
		if isDue {
			profiled = age
		}
		p.sendPeriodic(isDue)
	}
}

func (p *goscopeRecorderProfiler) sendPeriodic(withProfiles bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.over:
	default:
		p.sendReading()
		if withProfiles {
			p.sendProfiles()
		}
	}
}

// handle takes the program's wish for the CPU profiler, or the cause of the recording's end.
func (p *goscopeRecorderProfiler) handle(event string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if event == "cpu-profile" {
		if p.stopCPU() {
			goscopeRecorderTell("yielded-cpu")
		}
		return
	}
	close(p.over)
	p.sendReading()
	p.stopCPU()
	if p.order.memBytes > 0 {
		goscopeRuntime.GC() // Go's heap profile is as of the last cycle
	}
	p.sendProfiles()
	p.sendProfile("goroutineleak", p.order.wants&goscopeRecorderWantLeaks != 0)
}

func (p *goscopeRecorderProfiler) stopCPU() bool {
	cpu := p.cpu
	if cpu != nil {
		p.cpu = nil
		goscopePprof.StopCPUProfile()
		p.sendFile("cpu", cpu.Bytes())
	}
	return cpu != nil
}

func (p *goscopeRecorderProfiler) sendProfiles() {
	p.sendProfile("heap", p.order.memBytes > 0)
	p.sendProfile("block", p.order.blockNanos > 0)
	p.sendProfile("mutex", p.order.mutexFraction > 0)
	p.sendProfile("goroutine", p.order.wants&goscopeRecorderWantGoroutines != 0)
}

func (p *goscopeRecorderProfiler) sendProfile(kind string, isWanted bool) {
	var file goscopeBytes.Buffer
	if profile := goscopePprof.Lookup(kind); isWanted && profile != nil && profile.WriteTo(&file, 0) == nil {
		p.sendFile(kind, file.Bytes())
	}
}

func (p *goscopeRecorderProfiler) sendFile(kind string, file []byte) {
	p.send(goscopeRecorderRecord{'P'}.text(kind).text(string(file)))
}

func (p *goscopeRecorderProfiler) sendReading() {
	if p.order.wants&goscopeRecorderWantMetrics != 0 {
		stat, _ := goscopeOS.ReadFile("/proc/self/stat") // other systems have none
		p.send(goscopeRecorderRecord{'M'}.number(uint64(goscopeTime.Now().UnixNano())).text(string(stat)).metrics())
	}
}
