package record

import (
	"math/rand/v2"
	"time"
)

// cpuTurn is the part of one period in which a continuous recorder has the CPU profiler. Its methods take nil too.
type cpuTurn struct {
	profilers *profilers
	length    time.Duration
	begins    time.Time
	timer     *time.Timer

	refusal error // of the last try to begin
	profile *profile
}

// planTurn chooses a time at random, so as not to keep step with the program's own chores.
// The first is at once, since the program may not last for a period.
func (p *profilers) planTurn(period time.Duration, share float64) *cpuTurn {
	t := &cpuTurn{profilers: p, length: time.Duration(share * float64(period)), begins: time.Now()}
	if p.hasHadTurn {
		t.begins = t.begins.Add(rand.N(period - t.length + 1))
	}
	t.timer, p.hasHadTurn = time.NewTimer(time.Until(t.begins)), true
	return t
}

func (t *cpuTurn) due() <-chan time.Time {
	if t == nil {
		return nil
	}
	return t.timer.C
}

// advance begins the turn if it is time to, and ends one that has begun. It waits for a profiler that another holds.
func (t *cpuTurn) advance() {
	switch {
	case t == nil || time.Now().Before(t.begins):
	case t.profilers.cpu != nil:
		t.profile = t.profilers.stopCPU()
	default:
		t.refusal = t.profilers.startCPU()
		if t.refusal != nil {
			t.timer.Reset(min(time.Second, t.length))
		} else {
			t.timer.Reset(t.length)
		}
	}
}

// result is nil if the turn never came, or lasted to the period's end.
func (t *cpuTurn) result() *profile {
	if t == nil {
		return nil
	}
	t.timer.Stop()
	t.profilers.fail("the CPU profile", t.refusal)
	return t.profile
}
