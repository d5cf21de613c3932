package trace

import (
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/stack"
)

// PerStack remembers the answer to one question about each stack.
type PerStack[T any] struct {
	Find  func(stack.Stack) T
	known []stackFact[T]
}

type stackFact[T any] struct {
	value T
	found bool
}

// Of asks Find only the first time that it is given a stack.
func (f *PerStack[T]) Of(id StackID, symbols *Symbols) T {
	if int(id) < len(f.known) && f.known[id].found {
		return f.known[id].value
	}
	return f.learn(id, symbols)
}

func (f *PerStack[T]) learn(id StackID, symbols *Symbols) T {
	value := f.Find(symbols.Stack(id))
	*slab.Grow(&f.known, slab.Slot(id)) = stackFact[T]{value, true}
	return value
}

// PerPlace gives the stacks of the program that share a place, a caller and a group one value, and other stacks nil.
func PerPlace[T any](all *[]*T, caller func(stack.Stack) stack.Place, create func(stack.Stack) *T) PerStack[*T] {
	type key struct {
		place, caller stack.Place
		group         string
	}
	byPlace := map[key]*T{}
	return PerStack[*T]{Find: func(s stack.Stack) *T {
		if !s.IsPrograms() {
			return nil
		}
		k := key{s.Place(), caller(s), s.Group()}
		if byPlace[k] == nil {
			byPlace[k] = create(s)
			*all = append(*all, byPlace[k])
		}
		return byPlace[k]
	}}
}
