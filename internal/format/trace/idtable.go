package trace

import "github.com/goscope/goscope/internal/base/slab"

// idTable holds a generation's strings or stacks under their ids. The runtime
// counts ids up from 1, so they index a slice; ids too large for the table's
// size in the file go to a map, so that no id can force a large allocation.
type idTable[T any] struct {
	dense      []idEntry[T]
	denseLimit uint64
	sparse     map[uint64]*T
}

type idEntry[T any] struct {
	value   T
	present bool
}

// reset empties the table but for id 0, which always stands for nothing.
func (t *idTable[T]) reset(fileBytes int, nothing T) {
	t.dense = append(t.dense[:0], idEntry[T]{nothing, true})
	t.denseLimit = min(uint64(fileBytes/4+64), 1<<31)
	t.sparse = nil
}

// put reports whether id was still free.
func (t *idTable[T]) put(id uint64, value T) bool {
	switch {
	case t.get(id) != nil:
		return false
	case id < t.denseLimit:
		*slab.Grow(&t.dense, slab.Slot(id)) = idEntry[T]{value, true}
	default:
		if t.sparse == nil {
			t.sparse = map[uint64]*T{}
		}
		t.sparse[id] = new(value)
	}
	return true
}

// get returns nil for an unknown id.
func (t *idTable[T]) get(id uint64) *T {
	if id < uint64(len(t.dense)) && t.dense[id].present {
		return &t.dense[id].value
	}
	return t.sparse[id]
}

// appendFirst appends the values from id 0 up to the first id that is missing.
func (t *idTable[T]) appendFirst(values []T) []T {
	for _, entry := range t.dense {
		if !entry.present {
			break
		}
		values = append(values, entry.value)
	}
	return values
}
