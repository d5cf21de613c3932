//go:build unix && go1.22

package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// process is what built-in workloads and benchmarks have in common.
type process struct {
	Config
	events, proceed *os.File
	clock           *loadClock
	meter           *meter
	collector       *collector
}

// Fatal ends the process. The lab shows the words to the user.
func Fatal(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func must(err error) {
	if err != nil {
		Fatal(err)
	}
}

// connect returns nil in a process that the lab did not start, such as a benchmark's copy of itself.
func connect() *process {
	text, ok := os.LookupEnv(ConfigVariable)
	if !ok {
		return nil
	}
	must(os.Unsetenv(ConfigVariable))
	var config Config
	must(json.Unmarshal([]byte(text), &config))
	if config.Listing {
		return &process{Config: config}
	}
	for fd := eventsFD; fd <= frozenFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	page, err := syscall.Mmap(frozenFD, 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	must(err)
	p := newProcess(config, (*atomic.Int64)(unsafe.Pointer(&page[0])))
	p.events, p.proceed = os.NewFile(eventsFD, "events"), os.NewFile(proceedFD, "proceed")
	return p
}

func newProcess(config Config, frozen *atomic.Int64) *process {
	clock := &loadClock{origin: time.Now(), frozen: frozen}
	return &process{
		Config: config, clock: clock, meter: newMeter(clock, config.Slice), collector: newCollector(config, clock),
	}
}

// switchOn applies the GC controls and starts the profilers.
func (p *process) switchOn() {
	controlGC(p.Config, p.clock)
	p.collector.start()
}

// announce tells the lab of an event, and waits until it may go on.
func (p *process) announce(event string) {
	var buffer [16]byte
	_, err := p.events.Write(append(append(buffer[:0], event...), '\n'))
	must(err)
	_, err = p.proceed.Read(buffer[:1])
	must(err)
}

// finish completes a report and sends it. What it does costs the other side nothing,
// since the lab lets it go on only when both are done.
func (p *process) finish(report Report) {
	p.collector.rest()
	p.meter.conclude(&report)
	p.announce(Done)
	report.GoVersion, report.GOMAXPROCS = runtime.Version(), runtime.GOMAXPROCS(0)
	report.PeakRSS = peakRSS()
	report.Reachable = p.meter.reachable()
	report.Evidence = runtimeEvidence()
	p.collector.conclude(&report)
	provoke(p.Profilers, &report.Evidence)
	must(json.NewEncoder(p.events).Encode(report))
}
