package verdict

import (
	"slices"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestStall(t *testing.T) {
	waiting := func(reason, stack string, lengths ...time.Duration) *sim {
		s, now := tracetest.NewSim(2), 10*ms
		for _, length := range lengths {
			timerWait(s, 1, now, now+length, reason, stack)
			now += length + 10*us
		}
		return s.At(now + 10*ms)
	}
	even := []time.Duration{100 * ms, 100 * ms, 100 * ms, 100 * ms}
	wantCost(t, wantOf(t, waiting("select", "runtime.selectgo < main.collect:3 < main.main:1", time.Second),
		"stall in main.collect"), Wall, time.Second)
	wantOf(t, waiting("sleep", "time.Sleep < main.open:3 < main.main:1", 20*ms, 40*ms, 80*ms, 160*ms, 320*ms),
		"stall in main.open")
	wantOf(t, waiting("sleep", "time.Sleep < main.waitUntilReady:3 < main.main:1", even[:2]...), "") // too few to tell
	// A loop on time.After.
	wantOf(t, waiting("select", "runtime.selectgo < main.emit:3 < main.main:1", even...), "")
	polls := slices.Repeat([]time.Duration{10*ms + 80*us}, 50)
	polling := func() *sim { return waiting("sleep", "time.Sleep < main.f:3 < main.main:1", polls...) }
	wantCost(t, wantOf(t, polling().Preempt(1, "main.work:5 < main.main:2").Run(1, 0), "stall in main.f"), Wall, 504*ms)
	wantOf(t, polling().Preempt(1, "main.f:5 < main.main:1").Run(1, 0), "") // nothing came after it: that was its pace

	inLibrary := wantOf(t, waiting("sleep", "time.Sleep < example.com/lib.retry:3 < main.f:2 < main.main:1", even...),
		"stall in main.f")
	wantPlaces(t, inLibrary, "example.com/lib.retry", "time.Sleep")
	wantOf(t, waiting("select", "golang.org/x/time/rate.(*Limiter).wait:3 < main.f:2 < main.main:1", even...), "")
	ticks := slices.Repeat([]time.Duration{100*ms - 10*us}, 5)
	wantOf(t, waiting("select", "example.com/lib.take:3 < main.f:2 < main.main:1", ticks...), "")
	wantOf(t, waiting("sleep", "time.Sleep < main.stop:3 < main.main:1", time.Second), "")
	wantOf(t, waiting("select", "runtime.selectgo < main.main:1", time.Second), "")
	wantOf(t, waiting("network", "internal/poll.(*FD).Accept < main.main:1", time.Second), "")

	// A read that is not tried again has met its deadline.
	const reads = "internal/poll.(*FD).Read < net.(*conn).Read < main.greet:3 < main.main:1"
	wantWords(t, wantOf(t, waiting("network", reads, time.Second).Syscall(1, "syscall.Close < main.main:2").Return(1),
		"stall in main.greet"), "timeout")
	wantOf(t, waiting("network", reads, time.Second).Syscall(1, "syscall.read < "+reads).Return(1), "")

	listening := tracetest.NewSim(2).Go(1, 2, "os/signal.loop", "os/signal.Notify < main.awaitShutdown:2 < main.main:1")
	wantOf(t, timerWait(listening, 1, ms, time.Second, "select",
		"runtime.selectgo < main.awaitShutdown:3 < main.main:1"), "")

	paced := tracetest.NewSim(2).Go(1, 2, "main.produce", "main.main:1").
		Block(1, "select", "main.flush:3 < main.main:2").Run(2, 0)
	for i := range time.Duration(50) {
		timerWait(paced, 2, i*10*ms, (i+1)*10*ms, "sleep", "time.Sleep < main.produce:4")
		paced.Wake(2, 1, "runtime.chansend1 < main.produce:5").Run(1, 1).
			Block(1, "select", "main.flush:3 < main.main:2")
	}
	wantOf(t, paced.Wake(2, 1, "runtime.closechan < main.produce:6").Run(1, 1), "")

	// Main asks a worker to end, which only notices after its sleep.
	s := tracetest.NewSim(2).Go(1, 2, "main.flusher", "main.main:1").Run(2, 1).
		Block(2, "sleep", "time.Sleep < main.flusher:4")
	timerWait(s, 1, ms, 400*ms, "sleep", "time.Sleep < main.main:1").
		Block(1, "sync", "sync.(*WaitGroup).Wait < main.finish:7 < main.main:2").At(time.Second).Wake(0, 2, "").
		Run(2, 1)
	f := wantOf(t, s.Wake(2, 1, done+"main.flusher:5").Exit(2).Run(1, 0), "stall in main.flusher")
	wantWords(t, f, "main.finish")
	wantCost(t, f, Wall, 600*ms)
}
