package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	readsClient = "internal/poll.(*FD).Read < net.(*conn).Read < main.readLoop:3"
	awaitsData  = "sync.(*Cond).Wait < main.writeLoop:5"
	flushes     = "internal/poll.(*FD).Write < net.(*conn).Write < main.flush:2 < main.writeLoop:7"
)

// broker listens, and has a reader (2) and a writer (3) of a protocol of its own. The reader has the processor.
func broker() *sim {
	s := tracetest.NewSim(2).Go(1, 2, "main.readLoop", "main.main:1").Go(1, 3, "main.writeLoop", "main.main:1")
	s.Block(1, "network", "internal/poll.(*FD).Accept < net.(*TCPListener).Accept < main.main:2")
	return s.Run(3, 1).Block(3, "sync.(*Cond).Wait", awaitsData).Run(2, 0)
}

func TestABrokersIdleWriterMakesNoRoundTrips(t *testing.T) {
	s := broker()
	for i := range time.Duration(100) {
		timerWait(s, 2, i*10*ms, i*10*ms+8*ms, "network", readsClient).Syscall(2, readsClient).Return(2)
		s.At(i*10*ms+8500*us).Sample(2, "main.route:1 < main.readLoop:4")
		s.At(i*10*ms+9900*us).Wake(2, 3, "sync.(*Cond).Signal < main.readLoop:5").Run(3, 1)
		// The writer hands the reader a lock, on a line before its wait.
		s.Block(2, "sync", "sync.(*Mutex).Lock < main.readLoop:6")
		s.Wake(3, 2, "sync.(*Mutex).Unlock < main.writeLoop:4").Run(2, 0).Block(3, "sync.(*Cond).Wait", awaitsData)
	}
	in := inputOf(t, s.Block(2, "network", readsClient).Reader())
	want(t, in, "")
	if len(in.Trace.Signals.Calls) > 0 {
		t.Errorf("a wait in %v counts as one for an answer", in.Trace.Signals.Calls[0].Place)
	}
	wantAnswer(t, Of(in).Answer, OfElapsed,
		"Of 1.00s, the program spent 80% idle. Of the rest, it spent >99.9% computing in main.route. "+
			"Its clients' waits are not known: only net/http and grpc-go show requests.")
}

func TestAReaderThatFallsBehindShowsInADaemon(t *testing.T) {
	writingFor := func(wait time.Duration) *sim {
		s := broker().Wake(2, 3, "sync.(*Cond).Signal < main.readLoop:5").Block(2, "network", readsClient).Run(3, 0)
		for i := range time.Duration(100) {
			timerWait(s, 3, i*10*ms, i*10*ms+wait, "network", flushes).Syscall(3, flushes).Return(3)
			timerWait(s, 3, i*10*ms+wait, (i+1)*10*ms, "chan receive", "main.writeLoop:6")
		}
		s.Block(3, "sync.(*Cond).Wait", awaitsData).Wake(0, 2, "").Run(2, 0)
		return s.Syscall(2, readsClient).Return(2).Block(2, "network", readsClient)
	}
	wantWords(t, wantOf(t, writingFor(9*ms), "network-wait in main.flush"), "does not read fast enough")
	wantOf(t, writingFor(ms), "")
}

func TestAMainThatWaitsForALineIsJudgedOnTheBusyGoroutines(t *testing.T) {
	waitingIn := func(call string) *Answer {
		s := tracetest.NewSim(2).Go(1, 2, "main.work", "main.main:1")
		s.Syscall(1, call+" < main.main:2").Steal(1).Run(2, 1)
		for i := range time.Duration(100) {
			s.At((i+1)*10*ms).Sample(2, "main.crunch:1 < main.work:4")
		}
		return Of(inputOf(t, s.Reader())).Answer
	}
	wantAnswer(t, waitingIn("syscall.read < os.(*File).Read < fmt.Scanln"), OfElapsed,
		"Of 1.00s, the program spent >99.9% computing in main.crunch.")
	for _, work := range []string{"os.(*Process).Wait", "os.(*File).Read < io.ReadFull"} {
		wantAnswer(t, waitingIn(work), OfElapsed,
			"Of 1.00s, the program spent >99.9% making system calls in main.main.")
	}
}
