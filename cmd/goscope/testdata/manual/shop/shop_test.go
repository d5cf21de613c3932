package shop

import (
	"slices"
	"testing"
)

func BenchmarkCheckout(b *testing.B) {
	for b.Loop() {
		slices.Sort([]int{5, 3, 8, 1})
	}
}
