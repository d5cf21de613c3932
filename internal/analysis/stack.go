package analysis

import (
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// stackFacts remembers the answer to one question about each stack.
type stackFacts[T any] struct {
	find  func(stack.Stack) T
	known []stackFact[T]
}

type stackFact[T any] struct {
	value T
	found bool
}

func (f *stackFacts[T]) of(id trace.StackID, symbols *trace.Symbols) T {
	if int(id) < len(f.known) && f.known[id].found {
		return f.known[id].value
	}
	return f.learn(id, symbols)
}

func (f *stackFacts[T]) learn(id trace.StackID, symbols *trace.Symbols) T {
	value := f.find(symbols.Stack(id))
	*slab.Grow(&f.known, slab.Slot(id)) = stackFact[T]{value, true}
	return value
}

// perPlace gives the stacks of the program that share a place and a group one value, and other stacks nil.
func perPlace[T any](all *[]*T, create func(stack.Stack) *T) stackFacts[*T] {
	type key struct {
		place stack.Place
		group string
	}
	byPlace := map[key]*T{}
	return stackFacts[*T]{find: func(s stack.Stack) *T {
		if !s.IsPrograms() {
			return nil
		}
		k := key{s.Place(), s.Group()}
		if byPlace[k] == nil {
			byPlace[k] = create(s)
			*all = append(*all, byPlace[k])
		}
		return byPlace[k]
	}}
}
