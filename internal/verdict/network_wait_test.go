package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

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
		s.Syscall(2, "internal/poll.(*FD).Write < net.(*conn).Write < main.fetch:"+writesAt+" < main.client:1").
			Return(2)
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
	slow := func(int) time.Duration { return 120 * ms }
	wantCost(t, wantOf(t, calling("4", true, slow), "network-wait in main.fetch"), Wall, 12*time.Second)
	wantOf(t, calling("4", false, slow), "") // a watch, for which nobody waits
	wantCost(t, wantOf(t, calling("4", false, tailed), "network-wait in main.fetch"), Latency, 150*ms)
	wantOf(t, calling("4", false, even), "")
	wantOf(t, calling("6", true, tailed), "") // a server, which reads first
}
