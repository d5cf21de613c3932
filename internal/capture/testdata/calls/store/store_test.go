package store_test

import (
	"testing"

	"example.com/calls/store"
)

func TestLargest(t *testing.T) {
	for i := range 5 {
		if store.Largest(i, 9) != 9 {
			t.Fail()
		}
	}
}
