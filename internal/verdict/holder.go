package verdict

import (
	"cmp"

	"github.com/goscope/goscope/internal/analysis/locks"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// lockUsers is what all holds have in common. A busy library has thousands, each with its own deep stack.
type lockUsers struct {
	waiters []stack.Stack
	// takes and unlocks have the functions under which a lock was waited for, and handed on.
	takes, unlocks map[string]bool
	holders        map[*locks.Hold]Places
}

func (f *facts) findLockUsers() *lockUsers {
	users := &lockUsers{takes: map[string]bool{}, unlocks: map[string]bool{}, holders: map[*locks.Hold]Places{}}
	for _, wait := range f.Handoffs {
		if wait.State != trace.BlockedSync || !wait.Waiter.WaitsForLock() {
			continue
		}
		users.waiters = append(users.waiters, wait.Waiter[max(0, wait.Waiter.Responsible()):])
		for _, frame := range wait.Waiter {
			users.takes[frame.Func] = true
		}
	}
	for _, h := range f.Locks.Holds {
		for _, frame := range h.Unlock {
			users.unlocks[frame.Func] = true
		}
	}
	return users
}

// holder returns the function that has the lock during a hold.
func (f *facts) holder(h *locks.Hold) Places {
	if f.lockUsers == nil {
		f.lockUsers = f.findLockUsers()
	}
	if _, known := f.lockUsers.holders[h]; !known {
		f.lockUsers.holders[h] = f.locateOne(f.holding(h))
	}
	return f.lockUsers.holders[h]
}

// holding returns a stack from the holder on. An unlock that wakes nobody leaves
// no mark, so the one that does may come from a later, quick use of the lock.
func (f *facts) holding(h *locks.Hold) stack.Stack {
	section := f.partsOf(h.ByStack).where(func(p *part) bool { return p.Reason != trace.Runnable })
	work := sharesUnder(section.weighted())
	frames := f.locker(h.Unlock[max(0, h.Unlock.Responsible()):], work)
	if len(frames) == 0 || len(work) == 0 || work[frames[0].Func] >= goodPart {
		return frames
	}
	for _, waiter := range f.lockUsers.waiters {
		if other := f.locker(waiter, work); len(other) > 0 && work[other[0].Func] > most && !frames.Has(other[0].Func) {
			return other
		}
	}
	return frames
}

// locker returns a stack from the function that both locks and unlocks, or does
// the work. That looks through helpers that only do one.
func (f *facts) locker(s stack.Stack, work map[string]float64) stack.Stack {
	const helpers = 2
	hasOwn := false
	for i, frame := range s {
		if f.lockUsers.takes[frame.Func] && f.lockUsers.unlocks[frame.Func] || work[frame.Func] >= goodPart {
			return s[i:]
		}
		hasOwn = hasOwn || f.owner(frame) == stack.Own
		if hasOwn && i >= helpers {
			break
		}
	}
	return s
}

// holderOver returns the holder under which some parts lie. The lock with the most queueing in all may be another one.
func (f *facts) holderOver(ps parts) Places {
	stacks, tried := ps.weighted(), map[string]bool{}
	for _, h := range f.Locks.Holds {
		at := f.holder(h)
		function := cmp.Or(at.Inside, at.Culprit).Func
		if tried[function] {
			continue
		}
		tried[function] = true
		held := under(stacks, function)
		if ratio(weight(held), weight(stacks)) < most {
			continue
		}
		// All callers of a library share its lock, and this hold may be of one that seldom has it.
		if shareUnder(held, at) < most {
			at.Culprit = cmp.Or(f.ownCulprit(held), at.Culprit)
		}
		return at
	}
	return f.locate(stacks)
}
