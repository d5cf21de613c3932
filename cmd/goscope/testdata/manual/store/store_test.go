package store

import "testing"

func TestInsert(t *testing.T) {
	stock := map[string]int{}
	if Insert(stock, "tea"); stock["tea"] != 1 {
		t.Error(stock)
	}
}

func BenchmarkInsert(b *testing.B) {
	stock := map[string]int{}
	for b.Loop() {
		Insert(stock, "tea")
	}
}
