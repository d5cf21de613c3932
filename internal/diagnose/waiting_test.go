package diagnose

import (
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/trace/tracetest"
)

// convoy has a slow and a quick holder pass a lock back and forth, so that each ends as much waiting as the other.
func convoy(procs int, lock string) *sim {
	s := tracetest.NewSim(procs).Go(1, 2, "main.writer", "main.main:1").Go(1, 3, "main.reader", "main.main:1").Go(1, 4, "main.writer", "main.main:1").Block(1, "sync", joins)
	s.Run(3, 0).Block(3, "sync", lock+" < main.has:2 < main.reader").Run(4, 0).Block(4, "sync", lock+" < main.add:6 < main.writer").Run(2, 0)
	for i := range time.Duration(100) {
		holder, next := g(2+2*(i%2)), g(4-2*(i%2))
		s.At((10*i+5)*ms).Sample(holder, "main.seal:9 < main.add:7 < main.writer").At((10*i+10)*ms - us)
		s.Wake(holder, 3, "sync.(*Mutex).Unlock < main.(*guard).Unlock < main.add:8 < main.writer").Block(holder, "sync", lock+" < main.add:6 < main.writer").Run(3, 0)
		s.At((10*i+10)*ms).Wake(3, next, "sync.(*Mutex).Unlock < main.has:3 < main.reader").Block(3, "sync", lock+" < main.has:2 < main.reader").Run(next, 0)
	}
	return s
}

func TestLockContention(t *testing.T) {
	f := wantOf(t, convoy(2, "sync.(*Mutex).Lock"), "lock-contention in main.add (underused-cores)")
	wantCost(t, f, Wall, 500*ms)
	wantWords(t, f, "mostly running in main.seal")
	wantOf(t, convoy(1, "sync.(*RWMutex).Lock"), "") // no core is left idle
	wantOf(t, convoy(2, "sync.(*WaitGroup).Wait"), "underused-cores in main.seal")
}

func TestLockInATailNamesItsOwnHolder(t *testing.T) {
	const lock, unlock = "sync.(*Mutex).Lock < ", "sync.(*Mutex).Unlock < "
	s := tracetest.NewSim(2).Go(1, 2, "main.reload", "main.main:1").Go(1, 3, "main.log", "main.main:1").Go(1, 4, "main.rotate", "main.main:1")
	s.Run(2, 1).Block(2, "sleep", "time.Sleep < main.load:4 < main.reload:3").Run(3, 1).Block(3, "sync", lock+"main.log:6")
	s.Run(4, 1).Block(4, "sleep", "time.Sleep < main.rotate:8")
	for task := 1; task <= 20; task++ {
		start := time.Duration(task) * 200 * ms
		if timerWait(s, 1, start-90*ms, start, "sleep", "time.Sleep < main.main:2").Task(1, task, "get"); task == 10 {
			s.Block(1, "sync", lock+"main.get:5 < main.main:3").At(start+100*ms).Wake(0, 2, "").Run(2, 0).Wake(2, 1, unlock+"main.reload:5").Exit(2).Run(1, 0)
		} else if s.At(start + ms); task == 2 {
			s.Wake(0, 4, "").Run(4, 1).Wake(4, 3, unlock+"main.rotate:9").Exit(4).Run(3, 1).Exit(3)
		}
		s.EndTask(1, task)
	}
	wantCost(t, wantOf(t, s, "lock-contention in main.reload"), Latency, 100*ms)
}

// feeding has main hand items to a stage that takes 10 ms for each: computing, or waiting as given.
func feeding(procs int, handOver, taken, reason, wait string) *sim {
	s := tracetest.NewSim(procs).Go(1, 2, "main.enrich", "main.main:1")
	for i := range time.Duration(50) {
		s.Block(1, handOver, "main.enqueue:2 < main.main:3")
		if i == 0 || procs == 1 {
			s.Run(2, 0)
		}
		if reason != "" {
			timerWait(s, 2, 10*i*ms, (10*i+10)*ms, reason, wait)
		}
		if s.At((10*i+10)*ms).Wake(2, 1, taken+" < main.enrich:5"); procs == 1 {
			s.Preempt(2, "main.enrich:6")
		}
		s.Run(1, procs-1)
	}
	return s
}

func TestChannelBottleneck(t *testing.T) {
	const lookup, receives = "time.Sleep < main.lookup:9 < main.enrich:6", "runtime.chanrecv2"
	wantCost(t, wantOf(t, feeding(2, "chan send", receives, "sleep", lookup), "channel-bottleneck in main.lookup"), Wall, 500*ms)
	wantOf(t, feeding(2, "select", "runtime.selectgo", "sleep", lookup), "channel-bottleneck in main.lookup")
	wantOf(t, feeding(2, "chan send", receives, "", ""), "channel-bottleneck in main.enrich (underused-cores)")
	wantOf(t, feeding(1, "chan send", receives, "", ""), "")                                              // back-pressure from full cores
	wantOf(t, feeding(2, "chan send", receives, "chan receive", "runtime.chanrecv1 < main.enrich:6"), "") // paced by a ticker
	wantOf(t, feeding(2, "chan receive", "runtime.chansend1", "sleep", lookup), "")                       // main is the one who receives
}

// calling has goroutine 2 write to a connection from one line and then wait at line 5, while main sleeps or waits.
func calling(writesAt string, mainWaits bool, wait func(call int) time.Duration) *sim {
	const reads = "internal/poll.(*FD).Read < net.(*conn).Read < main.fetch:5 < main.client:1"
	s := tracetest.NewSim(2).Go(1, 2, "main.client", "main.main:1")
	if mainWaits {
		s.Block(1, "sync", joins)
	} else {
		s.Block(1, "sleep", "time.Sleep < main.main:2")
	}
	s.Run(2, 0)
	var now time.Duration
	for call := range 100 {
		s.Syscall(2, "internal/poll.(*FD).Write < net.(*conn).Write < main.fetch:"+writesAt+" < main.client:1").Return(2)
		timerWait(s, 2, now, now+wait(call), "network", reads).Syscall(2, "syscall.read < "+reads).Return(2)
		now += wait(call)
	}
	if mainWaits {
		return s.Wake(2, 1, done+"main.client:2").Exit(2).Run(1, 0)
	}
	return s.Exit(2).Wake(0, 1, "").Run(1, 0)
}

func TestNetworkWait(t *testing.T) {
	even := func(int) time.Duration { return 5 * ms }
	tailed := func(call int) time.Duration { return ms + time.Duration(call%20/19)*150*ms }
	wantCost(t, wantOf(t, calling("4", true, even), "network-wait in main.fetch"), Wall, 500*ms)
	wantCost(t, wantOf(t, calling("4", false, tailed), "network-wait in main.fetch"), Latency, 150*ms)
	wantOf(t, calling("4", false, even), "")
	wantOf(t, calling("6", true, tailed), "") // a server, which reads first
}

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
	wantCost(t, wantOf(t, waiting("select", "runtime.selectgo < main.collect:3 < main.main:1", time.Second), "stall in main.collect"), Wall, time.Second)
	wantOf(t, waiting("sleep", "time.Sleep < main.open:3 < main.main:1", 20*ms, 40*ms, 80*ms, 160*ms, 320*ms), "stall in main.open")
	wantOf(t, waiting("sleep", "time.Sleep < main.waitForReady:3 < main.main:1", even...), "stall in main.waitForReady")
	wantOf(t, waiting("sleep", "time.Sleep < main.report:3 < main.main:1", even...), "")
	wantOf(t, waiting("sleep", "time.Sleep < main.stop:3 < main.main:1", time.Second), "")
	wantOf(t, waiting("select", "runtime.selectgo < main.main:1", time.Second), "")
	wantOf(t, waiting("network", "internal/poll.(*FD).Accept < main.main:1", time.Second), "")

	// A read that is not tried again has met its deadline.
	const reads = "internal/poll.(*FD).Read < net.(*conn).Read < main.greet:3 < main.main:1"
	wantWords(t, wantOf(t, waiting("network", reads, time.Second).Syscall(1, "syscall.Close < main.main:2").Return(1), "stall in main.greet"), "deadline")
	wantOf(t, waiting("network", reads, time.Second).Syscall(1, "syscall.read < "+reads).Return(1), "")

	listening := tracetest.NewSim(2).Go(1, 2, "os/signal.loop", "os/signal.Notify < main.awaitShutdown:2 < main.main:1")
	wantOf(t, timerWait(listening, 1, ms, time.Second, "select", "runtime.selectgo < main.awaitShutdown:3 < main.main:1"), "")

	paced := tracetest.NewSim(2).Go(1, 2, "main.produce", "main.main:1").Block(1, "select", "main.flush:3 < main.main:2").Run(2, 0)
	for i := range time.Duration(50) {
		timerWait(paced, 2, i*10*ms, (i+1)*10*ms, "sleep", "time.Sleep < main.produce:4")
		paced.Wake(2, 1, "runtime.chansend1 < main.produce:5").Run(1, 1).Block(1, "select", "main.flush:3 < main.main:2")
	}
	wantOf(t, paced.Wake(2, 1, "runtime.closechan < main.produce:6").Run(1, 1), "")

	// Main asks a worker to end, which only notices after its sleep.
	s := tracetest.NewSim(2).Go(1, 2, "main.flusher", "main.main:1").Run(2, 1).Block(2, "sleep", "time.Sleep < main.flusher:4")
	s.At(400*ms).Block(1, "sync", "sync.(*WaitGroup).Wait < main.finish:7 < main.main:2").At(time.Second).Wake(0, 2, "").Run(2, 1)
	f := wantOf(t, s.Wake(2, 1, done+"main.flusher:5").Exit(2).Run(1, 0), "stall in main.flusher")
	wantWords(t, f, "main.finish")
	wantCost(t, f, Wall, 600*ms)
}

func TestDeadlock(t *testing.T) {
	stuck := func(length time.Duration) Input {
		s := tracetest.NewSim(1).Go(1, 2, "main.pay", "main.main:1").Go(1, 3, "main.refund", "main.main:1").Block(1, "sync", joins)
		s.Run(2, 0).Block(2, "sync", "sync.(*Mutex).Lock < main.pay:4").Run(3, 0).At(10*ms).Block(3, "sync", "sync.(*Mutex).Lock < main.refund:9")
		return inputOf(t, s.At(length).Reader())
	}
	ended := stuck(time.Second)
	want(t, ended, "")
	ended.Manifest = &recording.Manifest{Exit: recording.Exit{Reason: recording.ExitDeadlock}}
	f := want(t, ended, "deadlock in main.pay")
	wantWords(t, f, "1 in main.refund (main.go:9) on sync.Mutex.Lock; 1 in main.main (main.go:2) on sync.WaitGroup.Wait")
	wantCost(t, f, Wall, 990*ms)
	wantWords(t, want(t, stuck(5*time.Second), "deadlock in main.pay"), "probably")

	held := tracetest.NewSim(1).Go(1, 2, "main.pay", "main.main:1").Preempt(1, "main.main:2").Run(2, 0).Block(2, "sync", "sync.(*Mutex).Lock < main.pay:4")
	wantOf(t, held.Run(1, 0).At(5*time.Second), "") // by a goroutine that is at work
}

func TestDeadlockInADump(t *testing.T) {
	dumped := func(cause string, waits ...string) Input {
		stacks := &digest.Stacks{Cause: cause}
		for _, wait := range waits {
			group := digest.StackGroup{Count: 1}
			group.Func, group.State, _ = strings.Cut(wait, ": ")
			if state, long := strings.CutSuffix(group.State, ", 5 minutes"); long {
				group.State, group.LongestWait = state, 5*time.Minute
			}
			group.Stack = append(group.Stack, group.Place)
			stacks.Groups = append(stacks.Groups, group)
		}
		return Input{Digest: &digest.Digest{Stacks: stacks}}
	}
	const asleep = "fatal error: all goroutines are asleep - deadlock!"
	want(t, dumped(asleep, "main.main: sync.WaitGroup.Wait", "main.take: chan receive"), "deadlock in main.take")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait", "main.give: chan send"), "deadlock in main.give")
	want(t, dumped("", "main.main: IO wait", "main.pay: sync.Mutex.Lock, 5 minutes"), "deadlock in main.pay")
	want(t, dumped("", "main.main: IO wait", "main.pay: sync.Mutex.Lock"), "")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait"), "")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait", "main.tick: chan receive"), "")
}
