package main

import (
	"crypto/sha256"
	"testing"
)

func BenchmarkAdd(b *testing.B) {
	s := &store{seals: make(map[int][sha256.Size]byte)}
	b.RunParallel(func(pb *testing.PB) {
		for id := 0; pb.Next(); id++ {
			s.add(id)
		}
	})
}
