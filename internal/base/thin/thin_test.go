package thin

import (
	"slices"
	"testing"
)

func TestKeepsEvenSteps(t *testing.T) {
	for count, want := range map[int][]int{3: {0, 1, 2}, 4: {0, 2}, 6: {0, 2, 4}, 20: {0, 8, 16}} {
		var list List[int]
		for i := range count {
			list.Add(i, 4)
		}
		if !slices.Equal(list.Kept, want) {
			t.Errorf("of %d values it kept %v, want %v", count, list.Kept, want)
		}
	}
}
