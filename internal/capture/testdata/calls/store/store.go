package store

import "cmp"

func Largest[T cmp.Ordered](a, b T) T { return max(a, b) }

type Box[T any] struct{ value T }

func (b *Box[T]) Put(value T) T {
	b.value = value
	return value
}
