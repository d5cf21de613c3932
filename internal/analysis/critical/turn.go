package critical

import (
	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// sharing is what a goroutine waits for that others use for work of their own.
type sharing uint8

const (
	notShared sharing = iota
	sharesLock
	sharesPool
	sharesResult
)

func sharingOf(s stack.Stack) sharing {
	switch {
	case s.WaitsForLock():
		return sharesLock
	case s.PoolSetting() != "":
		return sharesPool
	case s.Meaning().Has(stack.SharesResult) && s.Library().Has("sync.(*WaitGroup).Wait"):
		return sharesResult
	}
	return notShared
}

// turn is a wait for something shared, with the state of the walk before it.
type turn struct {
	sharing
	departure
	depth       int
	waiter      trace.StackID
	waiterSince trace.Time
}

// noteTurn takes the entry of the latest departure.
func (k *Walk) noteTurn(e *journal.Entry) {
	shared := k.shared.Of(e.Stack, k.symbols)
	if !k.comesBack || shared == notShared || shared == sharesPool && k.opens.Of(e.WakerStack, k.symbols) {
		return
	}
	depth := len(k.left) - 1
	k.turn = turn{shared, k.left[depth], depth, k.waiter, k.waiterSince}
}

// comeBack returns to the goroutine that waited for its turn. What the others did before that wait did not hold it up.
func (k *Walk) comeBack() (journal.Ref, trace.StackID) {
	k.left = append(k.left[:min(len(k.left), k.turn.depth)], k.turn.departure)
	return k.goBack(Cause{State: k.turn.state, Stack: k.turn.stack})
}

func (k *Walk) endTurn() {
	k.waiter, k.waiterSince, k.lockSince = k.turn.waiter, k.turn.waiterSince, k.window.To
	k.turn = turn{}
}
