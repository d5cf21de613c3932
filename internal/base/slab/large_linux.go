package slab

import (
	"syscall"
	"unsafe"
)

// askForHugePages is for tables that are read at random: with small pages, most
// of a lookup's time goes into translating its address. See the parked benchmark.
func askForHugePages[T any](table []T) {
	const hugePage = 2 << 20
	size := uintptr(cap(table)) * unsafe.Sizeof(*new(T))
	if size < 2*hugePage {
		return
	}
	start := unsafe.Pointer(unsafe.SliceData(table))
	skip := -uintptr(start) % hugePage
	pages := unsafe.Slice((*byte)(unsafe.Add(start, skip)), (size-skip)/hugePage*hugePage)
	_ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) // only a hint
}
