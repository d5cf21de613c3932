package store

import (
	"strconv"
	"testing"
)

func TestInsert(t *testing.T) {
	stock := map[string]int{}
	for i := range 300_000 { // enough for perf to sample page faults
		Insert(stock, strconv.Itoa(i))
	}
	if Insert(stock, "tea"); stock["tea"] != 1 {
		t.Error(stock["tea"])
	}
}

func BenchmarkInsert(b *testing.B) {
	stock := map[string]int{}
	for b.Loop() {
		Insert(stock, "tea")
	}
}
