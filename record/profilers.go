package record

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/goscope/goscope/record/internal/reading"
)

// profilers switches the runtime's profilers, and takes checkpoints of them.
type profilers struct {
	on   Profilers
	fail func(what string, err error)

	rates    rates
	releases []func()
	cpu      *cpuOutput // nil unless the CPU profiler is ours
	cpuSince time.Time
	// sharesCPU leaves starting the CPU profiler to a cpuTurn, and hasHadTurn says that one has been planned.
	sharesCPU, hasHadTurn bool
}

// rates is part of the manifest.
type rates struct {
	CPUHz         int `json:"cpu_hz,omitempty"`
	MemBytes      int `json:"mem_bytes,omitempty"`
	BlockNanos    int `json:"block_ns,omitempty"`
	MutexFraction int `json:"mutex_fraction,omitempty"`
}

// sharedRate is a rate that stays on for as long as any recorder wants it.
type sharedRate struct {
	set func(rate int) (before int)

	mu            sync.Mutex
	users         int
	ours, restore int
}

var (
	blockRate     = sharedRate{set: setBlockRate}
	mutexFraction = sharedRate{set: runtime.SetMutexProfileFraction}

	lastBlockRate int // under blockRate.mu
)

// setBlockRate knows only the rates that it set, since the runtime does not tell.
func setBlockRate(rate int) (before int) {
	runtime.SetBlockProfileRate(rate)
	before, lastBlockRate = lastBlockRate, rate
	return before
}

func (s *sharedRate) hold(rate int) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.set(rate); before != s.ours || s.users == 0 {
		s.restore = before
	}
	s.ours = rate
	s.users++
	return s.release
}

func (s *sharedRate) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	if before := s.set(s.restore); before != s.ours { // the program has set its own meanwhile
		s.set(before)
	}
}

func (p *profilers) switchOn(opts Options) {
	if p.on&Heap != 0 {
		p.rates.MemBytes = runtime.MemProfileRate
		runtime.GC() // or what was allocated since the last cycle would count for the first recording
	}
	if p.on&Block != 0 && opts.BlockRate > 0 {
		p.rates.BlockNanos = opts.BlockRate
		p.releases = append(p.releases, blockRate.hold(p.rates.BlockNanos))
	}
	if p.on&Mutex != 0 {
		p.rates.MutexFraction = runtime.SetMutexProfileFraction(-1)
		if opts.MutexFraction >= 0 {
			p.rates.MutexFraction = cmp.Or(opts.MutexFraction, p.rates.MutexFraction, 10)
			p.releases = append(p.releases, mutexFraction.hold(p.rates.MutexFraction))
		}
	}
}

func (p *profilers) switchOff() {
	p.stopCPU()
	for _, release := range p.releases {
		release()
	}
}

// cpuOutput shows when the CPU profile ended, since nothing is written before that.
type cpuOutput struct {
	mu    sync.Mutex
	data  []byte
	ended time.Time
}

func (o *cpuOutput) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, data...)
	if o.ended.IsZero() {
		o.ended = time.Now()
	}
	return len(data), nil
}

func (o *cpuOutput) read() (data []byte, ended time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data, o.ended
}

// isWhole is false while the profile is being written.
func isWhole(zipped []byte) bool {
	in, err := gzip.NewReader(bytes.NewReader(zipped))
	if err == nil {
		_, err = io.Copy(io.Discard, in)
	}
	return err == nil
}

var errCPUStopped = errors.New("something else in the program stopped it early")

// startCPU is tried again at each checkpoint, since whoever holds the profiler may let go.
func (p *profilers) startCPU() error {
	if p.on&CPU == 0 {
		return nil
	}
	out := new(cpuOutput)
	err := pprof.StartCPUProfile(out)
	if err == nil {
		p.cpu, p.cpuSince, p.rates.CPUHz = out, time.Now(), 100
	}
	return err
}

func (p *profilers) stopCPU() *profile {
	if p.cpu == nil {
		return nil
	}
	out := p.cpu
	p.cpu = nil
	data, end := out.read()
	if end.IsZero() {
		end = time.Now()
		pprof.StopCPUProfile()
		data, _ = out.read()
	} else { // the profiler may be another's by now
		p.fail("the CPU profile", errCPUStopped)
		if !isWhole(data) {
			return nil
		}
	}
	return &profile{kind: "cpu", start: p.cpuSince, end: end, data: data}
}

// profile is an encoded one. Only a CPU profile has a start.
type profile struct {
	kind       string
	start, end time.Time
	data       []byte
}

// checkpoint is the profiles at one time.
type checkpoint struct {
	at        time.Time
	process   reading.Process
	cpu       *profile // since the checkpoint before, or nil
	snapshots []*profile
}

// checkpoint restarts the CPU profiler first, so that it is off for as short a time as can be.
func (p *profilers) checkpoint(goOn bool) *checkpoint {
	c := &checkpoint{at: time.Now(), process: reading.ThisProcess(), cpu: p.stopCPU()}
	if goOn && !p.sharesCPU {
		p.fail("the CPU profile", p.startCPU())
	}
	p.addSnapshot(c, Goroutine, "goroutine")
	// With the profiler off, an empty profile would say that nothing blocked.
	if p.rates.BlockNanos > 0 || pprof.Lookup("block").Count() > 0 {
		p.addSnapshot(c, Block, "block")
	}
	p.addSnapshot(c, Mutex, "mutex")
	if !goOn && p.on&Heap != 0 {
		runtime.GC() // or the heap profile would lack all since the last cycle
	}
	p.addSnapshot(c, Heap, "heap")
	return c
}

func (p *profilers) addSnapshot(c *checkpoint, which Profilers, kind string) {
	source := pprof.Lookup(kind)
	if p.on&which == 0 || source == nil {
		return
	}
	var out bytes.Buffer
	err := source.WriteTo(&out, 0)
	p.fail("the "+kind+" profile", err)
	if err == nil {
		c.snapshots = append(c.snapshots, &profile{kind: kind, end: time.Now(), data: out.Bytes()})
	}
}

// withLeaks adds to a copy, since a checkpoint may also open the next recording.
func (p *profilers) withLeaks(c *checkpoint) *checkpoint {
	last := *c
	last.snapshots = slices.Clip(c.snapshots)
	p.addSnapshot(&last, GoroutineLeak, "goroutineleak")
	return &last
}
