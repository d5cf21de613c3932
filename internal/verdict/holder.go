package verdict

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/locks"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// holder returns the function that has the lock during a hold. An unlock that wakes
// nobody leaves no mark, so the one that does may come from a later, quick use of the lock.
func (f *facts) holder(h *locks.Hold) Places {
	work := f.partsOf(h.ByStack).where(func(p *part) bool { return p.Reason != trace.Runnable })
	frames := f.locker(h.Unlock, work)
	if len(frames) > 0 && work.shareUnder(frames[0].Func) < goodPart {
		for _, wait := range f.Handoffs {
			if wait.State != trace.BlockedSync || !wait.Waiter.WaitsForLock() {
				continue
			}
			if other := f.locker(wait.Waiter, work); len(other) > 0 && work.shareUnder(other[0].Func) > most &&
				!frames.Has(other[0].Func) {
				return f.locateOne(other)
			}
		}
	}
	return f.locateOne(frames)
}

// locker returns a stack from the function that both locks and unlocks, or does
// the work. That looks through helpers that only do one.
func (f *facts) locker(s stack.Stack, work parts) stack.Stack {
	const helpers = 2
	s = s[max(0, s.Responsible()):]
	for i, frame := range s[:min(len(s), max(f.innermost(s, stack.Own), helpers)+1)] {
		takes := slices.ContainsFunc(f.Handoffs, func(wait watch.Handoff) bool {
			return wait.State == trace.BlockedSync && wait.Waiter.Has(frame.Func) && wait.Waiter.WaitsForLock()
		})
		unlocks := slices.ContainsFunc(f.Locks.Holds, func(h *locks.Hold) bool { return h.Unlock.Has(frame.Func) })
		if takes && unlocks || work.shareUnder(frame.Func) >= goodPart {
			return s[i:]
		}
	}
	return s
}

// holderOver returns the holder under which some parts lie. The lock with the most queueing in all may be another one.
func (f *facts) holderOver(ps parts) Places {
	for _, h := range f.Locks.Holds {
		at := f.holder(h)
		if ratio(weight(under(ps.weighted(), cmp.Or(at.Inside, at.Culprit).Func)), int64(ps.total())) >= most {
			return at
		}
	}
	return f.locate(ps.weighted())
}
