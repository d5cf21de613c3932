package uniq

import (
	"slices"
	"testing"
)

func TestAppendKeepsTheFirstOfEach(t *testing.T) {
	if got := Append([]int{3}, 1, 3, 2, 1); !slices.Equal(got, []int{3, 1, 2}) {
		t.Errorf("got %v", got)
	}
}
