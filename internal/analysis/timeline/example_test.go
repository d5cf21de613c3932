package timeline

import (
	"testing"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestAnExampleWasInTheFunction(t *testing.T) {
	// The longer run only ends in main.parse, and the shorter one is sampled there.
	s := tracetest.NewSim(2).Go(1, 2, "main.work", "main.main:1").At(10*ms).Run(2, 1)
	s.At(50*ms).Sample(2, "main.parse:3 < main.work:1").At(60*ms).Block(2, "chan receive", "main.work:2")
	s.At(100*ms).Block(1, "chan receive", "main.parse:9 < main.main:2")

	got, err := build(t, s.Bytes()).Example(Likeness{To: 100 * ms, Class: Running, Func: "main.parse", Line: 3})
	if err != nil || got == nil || got.Track != "g2" || got.Start.Round(ms) != 10*ms || got.End.Round(ms) != 60*ms {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnExampleOfALockIsItsHolder(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.work", "main.main:1").Run(2, 1)
	s.At(10*ms).Block(1, "sync", "sync.(*Mutex).Lock < main.read:4 < main.main:2")
	s.At(20*ms).Block(2, "sleep", "time.Sleep < main.save:6 < main.work:1").At(80*ms).Wake(0, 2, "").Run(2, 1)
	s.At(81*ms).Wake(2, 1, "sync.(*Mutex).Unlock < main.save:7 < main.work:1").Run(1, 0).At(100 * ms)

	got, err := build(t, s.Bytes()).Example(Likeness{To: 100 * ms, Class: Classes, Func: "main.save", HoldsLock: true})
	if err != nil || got == nil || got.Track != "g2" || got.Start.Round(ms) != 20*ms || got.End.Round(ms) != 80*ms {
		t.Errorf("got %+v, %v", got, err)
	}
}
