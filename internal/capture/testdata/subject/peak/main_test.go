package main

import "testing"

var fixtures [][]byte

func TestLoads(t *testing.T) {
	for range 40 {
		fixtures = append(fixtures, make([]byte, 1<<20))
	}
}
