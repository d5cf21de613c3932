package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

const lockAdvice = "Hold the lock for less: do the slow work before or after it, and only publish the result under it. If the section is short already, shard the data or give each goroutine its own."

func lockContention(f *facts) *Finding {
	if len(f.Locks.Holds) == 0 {
		return nil
	}
	// Waiting only costs time as far as the waiters would have found a core to run on.
	var cost time.Duration
	var span analysis.Window
	for step := range f.steps() {
		if contended := f.Locks.Contended.Mean(step); contended > 0 {
			unused := min(f.Locks.Waiters.Mean(step)/contended, f.spareCores(step))
			if busy := f.Busy.Mean(step); busy < 0.5 { // the holder waits too, and they could all wait at once
				unused = f.Locks.Waiters.Mean(step) / contended
			}
			cost, span = cost+scaled(step.Length(), contended*unused/(unused+max(1, f.Busy.Mean(step)))), span.Cover(step)
		}
	}
	hold := f.Locks.Holds[0]
	culprit, waiters, contended := holder(hold.Unlock), f.Locks.Waiters.Mean(f.window), f.Locks.Contended.Mean(f.window)
	var handoffs int64
	var held time.Duration
	for _, h := range f.Locks.Holds {
		handoffs, held = handoffs+h.Count, held+h.Total
	}
	if f.share(cost) < 0.12 || cost < noticeable || handoffs < 4 {
		return lockInTail(f)
	}
	found := &Finding{
		Summary: fmt.Sprintf("For %s of the time goroutines queued for a lock, %.1f on average, while cores had no work. %s held it for %s of that%s.",
			units.Percent(contended), waiters/contended, name(culprit), units.Share(hold.Total, held), doing(hold.Legs, culprit)),
		Advice: lockAdvice, Culprit: culprit, CostKind: Wall, Cost: cost,
		Evidence: evidence{"contended_share": contended, "mean_waiters": waiters / contended, "handoffs": float64(handoffs), "holder_share": ratio(hold.Total, held)},
		Command:  f.command("report", "-show", "goroutines,contention"),
	}
	return found.during(span)
}

func lockInTail(f *facts) *Finding {
	// A holder that is merely preempted, or paused, is no fault of the lock's.
	tail := f.worstTail(func(l *analysis.Leg) bool { return l.BehindLock && l.Reason != trace.Runnable })
	if tail == nil {
		return nil
	}
	// The lock with the most queueing in all may be another one.
	culprit, _ := culpritOf(weighLegs(tail.legs))
	for _, h := range f.Locks.Holds {
		place := holder(h.Unlock)
		if _, under := legsWhere(tail.legs, func(l *analysis.Leg) bool { return l.Stack.Calls(place.Func) }); under.Total >= tail.extra*time.Duration(tail.Tail.SlowCount)/2 {
			culprit = place
			break
		}
	}
	return tail.finding(f, fmt.Sprintf("behind a lock that %s holds%s", name(culprit), doing(tail.legs, culprit)), culprit, lockAdvice)
}

// holder looks through a helper that only unlocks.
func holder(unlock analysis.Stack) analysis.Place {
	return placeBeyond(unlock, func(words []string) bool {
		return slices.Contains(words, "unlock") || slices.Contains(words, "runlock")
	})
}

// doing says what most of the legs are spent on, as in ", mostly running in main.seal".
func doing(legs []analysis.Leg, known analysis.Place) string {
	parts := analysis.PartsOf(legs)
	var total time.Duration
	for _, p := range parts {
		total += p.Time
	}
	if len(parts) == 0 || ratio(parts[0].Time, total) < 0.4 {
		return ""
	}
	if top := parts[0]; top.Func != known.Func && gofunc.IsUsers(top.Func, top.File) {
		return fmt.Sprintf(", mostly %s in %s", activity(top.State), name(top.Place))
	}
	return ", mostly " + activity(parts[0].State)
}

// activity words a state of the critical path.
func activity(state string) string {
	switch state {
	case trace.Running.String():
		return "running"
	case trace.BlockedSleep.String():
		return "asleep"
	case trace.Runnable.String():
		return "waiting for a processor"
	case trace.Syscall.String(), trace.SyscallBlocked.String():
		return "in system calls"
	case trace.BlockedNetwork.String():
		return "waiting for the network"
	case analysis.StateTimer:
		return "waiting for a timer"
	}
	return fmt.Sprintf("in the state %q", state)
}

func lockInProfile(f *facts) *Finding {
	c := f.Digest.Contention
	if c == nil || c.LockHolders == nil || c.LockHolders.Duration == 0 || len(c.LockHolders.Sites) == 0 {
		return nil
	}
	top := c.LockHolders.Sites[0]
	waiters := ratio(top.Total, c.LockHolders.Duration)
	if top.On == digest.RuntimeLock || waiters < 1 || top.Total < 10*noticeable {
		return nil
	}
	return &Finding{
		Summary: fmt.Sprintf("On average %.1f goroutines were queued for a lock that %s held. Only a trace can tell how much time that cost.", waiters, name(top.Place)),
		Advice:  lockAdvice, Culprit: top.Place, CostKind: Wall, Severity: Medium,
		Evidence: evidence{"mean_waiters": waiters},
		Command:  f.command("report", "-show", "contention"),
	}
}
