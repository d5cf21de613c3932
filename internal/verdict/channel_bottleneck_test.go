package verdict

import (
	"fmt"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

// feeding has main hand items to a stage that takes a little over 10 ms for each: computing, or waiting as given.
func feeding(ticks, procs int, handOver, taken, reason, wait string) *sim {
	s := tracetest.NewSim(procs).Go(1, 2, "main.enrich", "main.main:1")
	for range ticks { // which show that the items have a pace of their own
		timerWait(s, 1, 0, 0, "chan receive", "main.main:2")
	}
	const each = 10*ms + 200*us
	for i := range time.Duration(50) {
		s.Block(1, handOver, "main.enqueue:2 < main.main:3")
		if i == 0 || procs == 1 {
			s.Run(2, 0)
		}
		if reason != "" {
			timerWait(s, 2, i*each, (i+1)*each, reason, wait)
		}
		s.At((i+1)*each).Wake(2, 1, taken+" < main.enrich:5")
		if procs == 1 {
			s.Preempt(2, "main.enrich:6")
		}
		s.Run(1, procs-1)
	}
	return s
}

func TestChannelBottleneck(t *testing.T) {
	const lookup, receives = "time.Sleep < main.lookup:9 < main.enrich:6", "runtime.chanrecv2"
	wantCost(t, wantOf(t, feeding(2, 2, "chan send", receives, "sleep", lookup), "channel-bottleneck in main.lookup"),
		Wall, 510*ms)
	wantOf(t, feeding(2, 2, "select", "runtime.selectgo", "sleep", lookup), "channel-bottleneck in main.lookup")
	wantOf(t, feeding(2, 2, "chan send", receives, "", ""), "channel-bottleneck in main.enrich (underused-cores)")
	// Back-pressure from full cores.
	wantOf(t, feeding(0, 2, "chan send", receives, "sleep", lookup), "") // perhaps a throttle
	wantOf(t, feeding(2, 1, "chan send", receives, "", ""), "")
	// Paced by a ticker.
	wantOf(t, feeding(2, 2, "chan send", receives, "chan receive", "runtime.chanrecv1 < main.enrich:6"), "")
	// Main is the one who receives.
	wantOf(t, feeding(2, 2, "chan receive", "runtime.chansend1", "sleep", lookup), "")
}

func TestReadingAheadForMainIsNoPipeline(t *testing.T) {
	const (
		saves = "internal/poll.(*FD).%s < net.(*conn).%[1]s < main.save:%d < main.main:3"
		sends = "main.produce:4"
	)
	// Main makes a call of 10 ms for each item, which takes its sender some time to make.
	producingFor := func(work time.Duration) *sim {
		s := tracetest.NewSim(2).Go(1, 2, "main.produce", "main.main:1").Run(2, 1)
		for i := range time.Duration(100) {
			reads := fmt.Sprintf(saves, "Read", 2)
			s.Syscall(1, fmt.Sprintf(saves, "Write", 1)).Return(1).Block(1, "network", reads)
			s.At(i*10*ms+work).Block(2, "chan send", sends)
			s.At((i+1)*10*ms).Wake(0, 1, "").Run(1, 0).Syscall(1, reads).Return(1)
			s.Wake(1, 2, "runtime.chanrecv2 < main.main:2").Run(2, 1)
		}
		return s
	}
	wantOf(t, producingFor(10*us), "repeated-calls in main.save")
	wantOf(t, producingFor(3*ms), "channel-bottleneck in main.save (repeated-calls)")
}

func TestAnIdleWriterIsNotHeldUpByHandlers(t *testing.T) {
	const idles = "sync.(*Cond).Wait < example.com/lib.take:1 < example.com/lib.write:2"
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, "example.com/lib.write", "main.subscribe:1"+dispatch).Run(4, 1).Block(4, "sync.(*Cond).Wait", idles)
	s.answer(2)
	for i := range time.Duration(100) {
		s.resume(2, (i+1)*100*ms)
		s.Wake(2, 4, "sync.(*Cond).Signal < example.com/lib.add:1 < main.publish:1"+dispatch)
		s.Run(4, 1).Block(4, "sync.(*Cond).Wait", idles)
		s.At((i+1)*100*ms+ms).Sample(2, "main.publish:2"+dispatch)
		s.answer(2)
	}
	wantOf(t, s.sim, "")
}

func TestRequestsQueueForAStageThatFansOut(t *testing.T) {
	const (
		hands = "runtime.chansend1 < main.note:1" + dispatch
		joins = "runtime.chanrecv1 < main.flush:3 < main.drain:2"
		calls = "net/http.(*Transport).roundTrip < net/http.Post < main.send:1"
	)
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, "main.drain", "main.start:1").Run(4, 1)
	for i := range time.Duration(100) {
		sender := g(10 + i)
		s.Block(2, "chan send", hands)
		s.Go(4, sender, "main.send", "main.flush:2 < main.drain:2").Block(4, "chan receive", joins)
		s.Run(sender, 1).Block(sender, "network", calls).At((i+1)*20*ms).Wake(0, sender, "").Run(sender, 1)
		s.Wake(sender, 4, "runtime.chansend1 < main.send:2").Exit(sender).Run(4, 1)
		s.Wake(4, 2, "runtime.chanrecv2 < main.drain:1").Run(2, 0)
		s.answer(2)
		s.resume(2, (i+1)*20*ms)
	}
	wantWords(t, wantOf(t, s.sim, "channel-bottleneck in main.send"), "handing work to main.drain")
}

func TestRequestsQueueForALoopInMain(t *testing.T) {
	// Main waits for 50 ms over each item. If there is a client in the process, it calls for each request.
	looping := func(reason, wait string, hasClient bool) Input {
		const calls = "net/http.(*Transport).roundTrip < net/http.Get < main.client:1"
		const each = 50*ms + 200*us // a sleep drifts
		s := newService()
		s.Wake(0, 1, "").Run(1, 1)
		for i := range time.Duration(100) {
			client := g(10 + i)
			s.resume(2, i*each)
			s.Block(2, "chan send", "runtime.chansend1 < main.note:1"+dispatch)
			if hasClient {
				s.Go(1, client, "main.client", "main.main:2").Run(client, 0).Block(client, "network", calls)
			}
			s.Block(1, reason, wait).At((i+1)*each).Wake(0, 1, "").Run(1, 1)
			s.Wake(1, 2, "runtime.chanrecv2 < main.main:3").Run(2, 0)
			s.answer(2)
			if hasClient {
				s.Wake(0, client, "").Run(client, 0).Exit(client)
			}
		}
		return inputOf(t, s.Block(1, "chan receive", "main.main:9").Reader())
	}
	const saves, ticks = "time.Sleep < main.save:1 < main.main:4", "runtime.chanrecv1 < main.main:4"
	want(t, looping("sleep", saves, false), "channel-bottleneck in main.save")
	want(t, looping("chan receive", ticks, false), "") // it keeps to a rate
	if subject := Of(looping("sleep", saves, true)).Answer.Subject; subject != OfElapsed {
		t.Errorf("with its own client, the subject is %s", subject)
	}
}
