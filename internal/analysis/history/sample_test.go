package history

import (
	"testing"
	"time"
)

func TestStretchesAreSampledEvenly(t *testing.T) {
	var s Sample
	for i := range 1_000_000 {
		s.Add(4096, Moment{}, time.Duration(i%16/15))
	}
	var slow time.Duration
	for _, e := range s.kept {
		slow += e.Length
	}
	if n := len(s.kept); n < 2000 || n > 4096 || int(slow) < n/20 || int(slow) > n/13 {
		t.Errorf("%d of %d are slow, and one in 16 should be", slow, n)
	}
}
