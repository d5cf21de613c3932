package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestRepeatedCalls(t *testing.T) {
	even := func(int) time.Duration { return 5 * ms }
	f := wantOf(t, calling("4", true, even), "repeated-calls in main.fetch")
	wantCost(t, f, Wall, 495*ms)
	wantWords(t, f, "100 round trips")
	wantOf(t, calling("6", true, even), "") // a server, which reads first
}

func TestRepeatedCallsNameTheLibraryFunctionThatIsCalled(t *testing.T) {
	const get = " < example.com/lib.Get:2 < main.price:7 < main.main:1"
	const reads = "internal/poll.(*FD).Read < net.(*conn).Read < example.com/lib.exchange:5" + get
	asking := func(decode time.Duration) *sim {
		s := tracetest.NewSim(1)
		for i := range time.Duration(100) {
			start := i * (2*ms + decode)
			s.At(start).Syscall(1, "internal/poll.(*FD).Write < net.(*conn).Write < example.com/lib.exchange:4"+get).
				Return(1)
			timerWait(s, 1, start, start+2*ms, "network", reads).Syscall(1, "syscall.read < "+reads).Return(1)
			if decode > 0 {
				s.At(start+2*ms+decode/2).Sample(1, "example.com/lib.decode:9"+get)
			}
		}
		return s
	}
	wantPlaces(t, wantOf(t, asking(0), "repeated-calls in main.price"), "example.com/lib.Get", "")
	wantOf(t, asking(8*ms), "cpu-hotspot in main.price") // a batch would leave as much to decode
}
