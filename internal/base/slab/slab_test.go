package slab

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTableBehavesLikeAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table, model, peak := New[uint64](), map[uint64]Slot{}, 0
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			first, stride := rapid.Uint64Range(0, 3000).Draw(t, "first"),
				uint64(1)<<rapid.IntRange(0, 40).Draw(t, "stride")
			for i := range rapid.Uint64Range(0, 1500).Draw(t, "ids") {
				id := first + i*stride
				switch s := table.Find(id); {
				case s != model[id]:
					t.Fatalf("id %d has slot %d, want %d", id, s, model[id])
				case s == None:
					model[id] = table.Add(id)
					*table.At(model[id]) = id
				case *table.At(s) != id || table.ID(s) != id:
					t.Fatalf("id %d has the value %d", id, *table.At(s))
				default:
					table.Remove(s)
					delete(model, id)
				}
				peak = max(peak, len(model))
			}
		}
		if !slices.Equal(slices.Collect(table.Slots()), slices.Sorted(maps.Values(model))) ||
			table.Len() != len(model) || table.Peak() != peak {
			t.Fatalf("%d values and a peak of %d, want %d and %d", table.Len(), table.Peak(), len(model), peak)
		}
	})
}
