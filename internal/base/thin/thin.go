// Package thin keeps an even choice among any number of values, in bounded memory.
package thin

// List has the first value and every nth after it, where n doubles each time the list fills.
type List[T any] struct {
	Kept        []T
	seen, shift int
}

// Add offers the next value. Fewer than most are kept; it must be even, and the same in every call.
func (l *List[T]) Add(value T, most int) {
	l.seen++
	if (l.seen-1)%(1<<l.shift) != 0 {
		return
	}
	l.Kept = append(l.Kept, value)
	if len(l.Kept) == most {
		for i := range most / 2 {
			l.Kept[i] = l.Kept[2*i]
		}
		l.Kept, l.shift = l.Kept[:most/2], l.shift+1
	}
}
