// Under the race detector, the buffer of a system call escapes to the heap.

//go:build !race

package reading

import "testing"

func TestAnotherReadingAllocatesNothing(t *testing.T) {
	r := Take()
	line := r.AppendLine(nil, true, Origin{})
	allocations := testing.AllocsPerRun(10, func() {
		line = r.Retake().AppendLine(line[:0], false, Origin{})
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
