package stack

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// remembered spares working out an answer for a name again, since a report asks of the same few in every stack.
// The frames of one function share its text, so the text's address finds most answers without hashing it.
// That saves a tenth of a report of the benchmark's shop.
func remembered[T any](find func(string) T) func(string) T {
	type answer struct {
		name  string
		value T
	}
	const slotBits = 12
	var byAddress [1 << slotBits]atomic.Pointer[answer]
	var byName sync.Map
	return func(name string) T {
		address := uint64(uintptr(unsafe.Pointer(unsafe.StringData(name))))
		slot := &byAddress[address*0x9e3779b97f4a7c15>>(64-slotBits)]
		if known := slot.Load(); known != nil && known.name == name {
			return known.value
		}
		known, ok := byName.Load(name)
		if !ok {
			known = &answer{name, find(name)}
			byName.Store(name, known)
		}
		slot.Store(known.(*answer))
		return known.(*answer).value
	}
}
