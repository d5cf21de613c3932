package tally

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Rank is an item's length, and when it began, which decides among equals.
type Rank struct {
	Length time.Duration
	Start  trace.Time
}

func (r Rank) compare(other Rank) int {
	return cmp.Or(cmp.Compare(other.Length, r.Length), cmp.Compare(r.Start, other.Start))
}

// Top keeps the n items with the best ranks.
type Top[T any] struct {
	items []ranked[T]
	floor Rank // once pruned, only a better one can get in
	full  bool
}

type ranked[T any] struct {
	Rank
	item T
}

// Wants lets a caller skip building an item that would be dropped.
func (t *Top[T]) Wants(r Rank) bool {
	return !t.full || r.Length > t.floor.Length || r.Length == t.floor.Length && r.Start < t.floor.Start
}

// Add offers an item. Every call must give the same n.
func (t *Top[T]) Add(n int, r Rank, item T) {
	t.items = append(t.items, ranked[T]{r, item})
	if len(t.items) > 2*n {
		t.prune(n)
	}
}

// Merge offers another's items.
func (t *Top[T]) Merge(n int, other *Top[T]) {
	for _, r := range other.items {
		t.Add(n, r.Rank, r.item)
	}
}

func (t *Top[T]) prune(n int) {
	slices.SortStableFunc(t.items, func(a, b ranked[T]) int { return a.compare(b.Rank) })
	if len(t.items) > n {
		t.floor, t.full = t.items[max(n-1, 0)].Rank, true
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
