package tally

import (
	"cmp"
	"slices"
	"time"
)

// Top keeps the n items with the largest keys; among equals, the first offered.
type Top[T any] struct {
	items []ranked[T]
	floor time.Duration // once pruned, only a larger key can get in
	full  bool
}

type ranked[T any] struct {
	key  time.Duration
	item T
}

// Wants lets a caller skip building an item that would be dropped.
func (t *Top[T]) Wants(key time.Duration) bool { return !t.full || key > t.floor }

// Add offers an item. Every call must give the same n.
func (t *Top[T]) Add(n int, key time.Duration, item T) {
	t.items = append(t.items, ranked[T]{key, item})
	if len(t.items) > 2*n {
		t.prune(n)
	}
}

// Merge offers another's items.
func (t *Top[T]) Merge(n int, other *Top[T]) {
	for _, r := range other.items {
		t.Add(n, r.key, r.item)
	}
}

func (t *Top[T]) prune(n int) {
	slices.SortStableFunc(t.items, func(a, b ranked[T]) int { return cmp.Compare(b.key, a.key) })
	if len(t.items) > n {
		t.floor, t.full = t.items[max(n-1, 0)].key, true
		t.items = slices.Delete(t.items, n, len(t.items))
	}
}

// Best converts the n best items, best first.
func Best[T, R any](t *Top[T], n int, convert func(*T) R) []R {
	t.prune(n)
	result := make([]R, len(t.items))
	for i := range t.items {
		result[i] = convert(&t.items[i].item)
	}
	return result
}
