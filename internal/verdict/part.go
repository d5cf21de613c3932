package verdict

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// part is an account's time at one stack, in one state.
type part struct {
	critical.StackTime
	// meaning is that of the frames inside the innermost of the user's own.
	meaning stack.Meaning
	// standsIn says that it is the work of other goroutines, which takes the place of a wait for them.
	standsIn bool
	// located is the stack, continued up to the user's own code where that is known.
	located stack.Stack
}

type parts []*part

func (f *facts) partsOf(byStack []critical.StackTime) parts {
	list := make(parts, len(byStack))
	for i, spent := range byStack {
		list[i] = &part{StackTime: spent, meaning: spent.Stack[:f.innermost(spent.Stack, stack.Own)].Meaning()}
	}
	return list
}

func (p *part) runs() bool { return p.Reason == trace.Running }

func (p *part) waitsForTimer() bool {
	return p.State == critical.StateTimer || p.Reason == trace.BlockedSleep
}

// paces reports whether it is a wait that holds a goroutine to a rate on purpose.
func (p *part) paces() bool {
	tick := p.Timer != nil && p.Reason == trace.BlockedChanReceive
	return tick || p.waitsForTimer() && p.Timer.KeepsRate() || p.meaning.Has(stack.Paces)
}

func (ps parts) where(test func(*part) bool) (kept parts) {
	for _, p := range ps {
		if test(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

func (ps parts) tally() (sum tally.Tally) {
	for _, p := range ps {
		sum.Merge(p.Tally)
	}
	return sum
}

func (ps parts) total() time.Duration { return ps.tally().Total }

// heaviest must not be called on none.
func (ps parts) heaviest() *part {
	return slices.MaxFunc(ps, func(a, b *part) int { return cmp.Compare(a.Total, b.Total) })
}

// shareOf returns the share of the time that has any of the meanings.
func (ps parts) shareOf(meaning stack.Meaning) float64 {
	return ratio(ps.where(func(p *part) bool { return p.meaning.Has(meaning) }).total(), ps.total())
}

func (ps parts) under(function string) parts {
	return ps.where(func(p *part) bool { return p.Stack.Has(function) })
}

// scaledTo returns copies whose times add up to a total exactly, with their counts in proportion.
func (ps parts) scaledTo(total time.Duration) parts {
	factor := ratio(total, ps.total())
	if factor <= 0 {
		return nil
	}
	copies := make(parts, len(ps))
	for i, p := range ps {
		copies[i] = new(*p)
		copies[i].scale(factor)
	}
	copies.heaviest().Total += total - copies.total()
	return copies
}

func (p *part) scale(factor float64) {
	p.Total = scaled(p.Total, factor)
	p.Count = max(1, int64(math.Round(float64(p.Count)*factor)))
}

// weighted returns the located stacks.
func (ps parts) weighted() []tally.Weighted {
	stacks := make([]tally.Weighted, len(ps))
	for i, p := range ps {
		stacks[i] = tally.Weighted{Stack: p.located, Weight: int64(p.Total)}
		if p.located == nil {
			stacks[i].Stack = p.Stack
		}
	}
	return stacks
}

// weightsAsParts returns parts whose times are only weights.
func (f *facts) weightsAsParts(stacks []tally.Weighted) parts {
	byStack := make([]critical.StackTime, len(stacks))
	for i, s := range stacks {
		byStack[i] = timeAt(s.Stack, trace.Running, time.Duration(s.Weight))
	}
	list := f.partsOf(byStack)
	for _, p := range list {
		p.located = f.continued(p.Stack, nil)
	}
	return list
}

func timeOf(h *watch.Handoff) critical.StackTime {
	spent := critical.StackTime{
		Stack: h.Waiter, State: h.State.String(), Reason: h.State, Tally: h.Tally, Timer: h.Timer,
	}
	if h.Timer != nil && h.State != trace.BlockedSleep {
		spent.State = critical.StateTimer
	}
	return spent
}
