package diagnose

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/trace/tracetest"
)

// computing has main and some helpers run for a second, with a sample of main every 10 ms.
func computing(procs, helpers int, stack string) *sim {
	s := tracetest.NewSim(procs)
	for i := range helpers {
		s.Go(1, g(10+i), "main.help", "main.main:1").Run(g(10+i), 1+i)
	}
	for i := range time.Duration(100) {
		s.At(i*10*ms).Sample(1, stack)
	}
	return s.At(time.Second)
}

func TestUnderusedCores(t *testing.T) {
	const work = "crypto/sha256.Sum256 < main.hash:4 < main.main:2"
	wantCost(t, wantOf(t, computing(4, 0, work), "underused-cores in main.hash"), Wall, 750*ms)
	wantOf(t, computing(4, 3, work), "")
	wantOf(t, computing(1, 0, work), "")
	wantOf(t, computing(4, 0, "main.BenchmarkHash < testing.(*B).runN"), "")

	oneCPU := inputOf(t, computing(4, 0, work).Reader())
	oneCPU.Manifest = &recording.Manifest{CPUs: 1}
	want(t, oneCPU, "")

	paced := tracetest.NewSim(4)
	for i := range time.Duration(100) {
		timerWait(paced, 1, (10*i+7)*ms, (10*i+10)*ms, "sleep", "time.Sleep < main.main:3")
	}
	wantOf(t, paced, "")
}

func TestCPUStarved(t *testing.T) {
	given := func(procs, cpus int, used time.Duration) Input {
		in := inputOf(t, computing(procs, procs-1, "main.hash:4").Reader())
		in.Manifest, in.Digest.CPUUse = &recording.Manifest{CPUs: cpus}, &digest.CPUUse{Held: time.Duration(procs) * time.Second, Used: used}
		return in
	}
	wantCost(t, want(t, given(4, 4, time.Second), "cpu-starved in main.hash"), Wall, 750*ms)
	want(t, given(4, 4, 3800*ms), "")
	want(t, given(8, 2, 1900*ms), "") // all that the machine has
}

func spawning(count int, run time.Duration, site string) *sim {
	s := tracetest.NewSim(2)
	for i := range count {
		start, id := time.Duration(i)*(run+8*us), g(2+i)
		s.At(start).Go(1, id, "main.pixel", site).Run(id, 1).At(start + run).Exit(id)
	}
	return s
}

func TestTinyGoroutines(t *testing.T) {
	f := wantOf(t, spawning(12_000, us, "sync.(*WaitGroup).Go < main.render:5"), "tiny-goroutines in main.render")
	wantWords(t, f, "12,000 goroutines")
	wantOf(t, spawning(12_000, 40*us, "main.render:5"), "")
	wantOf(t, spawning(2000, us, "main.render:5"), "")
	wantOf(t, spawning(12_000, us, "net/http.(*connReader).startBackgroundRead < net/http.(*conn).serve"), "")
}

func TestSyscallHeavy(t *testing.T) {
	const write = "syscall.write < os.(*File).Write < main.save:7 < main.main:2"
	calling := func(count int, call, between time.Duration) *sim {
		s := tracetest.NewSim(1)
		for i := range time.Duration(count) {
			s.At(i*(call+between)).Syscall(1, write).At(i*(call+between) + call).Return(1)
		}
		return s
	}
	f := wantOf(t, calling(8000, 15*us, 5*us), "syscall-heavy in main.save")
	wantCost(t, f, Wall, 120*ms)
	wantWords(t, f, "os.(*File).Write")
	wantOf(t, calling(8000, 8*us, 50*us), "")
	wantOf(t, calling(2, 400*ms, ms), "")
}

func TestStopTheWorld(t *testing.T) {
	pausing := func(length time.Duration, reason, stack string) *sim {
		s := tracetest.NewSim(1)
		for i := range time.Duration(10) {
			s.At(i*100*ms).Pause(1, reason, stack, length)
		}
		return s.At(time.Second)
	}
	const dump = "runtime.Stack < main.inspect:3 < main.main:1"
	wantCost(t, wantOf(t, pausing(30*ms, "all goroutines stack trace", dump), "stop-the-world in main.inspect"), Wall, 300*ms)
	wantOf(t, pausing(ms, "all goroutines stack trace", dump), "")
	wantOf(t, pausing(30*ms, "goroutine profile", "runtime.goscopeWriteProfiles"), "")
}

func TestSchedulerLatency(t *testing.T) {
	// A heartbeat is woken every 100 ms, by a timer or by the batch job, and has to wait for the job.
	beating := func(delay, run time.Duration, reason string, waker g) *sim {
		s := tracetest.NewSim(1).Go(1, 2, "main.beat", "main.main:1").Preempt(1, "main.crunch:5 < main.main:2").Run(2, 0)
		for i := range time.Duration(10) {
			s.Block(2, reason, "main.beat:9").Run(1, 0).At((100*i+10)*ms).Wake(waker, 2, "")
			s.At((100*i+10)*ms+delay).Preempt(1, "main.crunch:5 < main.main:2").Run(2, 0).At((100*i+10)*ms + delay + run)
		}
		return s
	}
	f := wantOf(t, beating(60*ms, 10*us, "sleep", 0), "scheduler-latency in main.crunch")
	wantCost(t, f, Latency, 60*ms)
	wantWords(t, f, "main.beat")
	wantOf(t, beating(2*ms, 10*us, "sleep", 0), "")
	wantOf(t, beating(60*ms, 25*ms, "sleep", 0), "")        // batch work itself
	wantOf(t, beating(60*ms, 10*us, "chan receive", 1), "") // the job's own collector
}
