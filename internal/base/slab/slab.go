// Package slab stores values that come and go under sparse 64-bit ids, such as
// goroutines and tasks, in one array whose slots are reused.
package slab

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Slot is a value's index in its table. Slots are dense, so that a plain slice
// can hold more data about the same values.
type Slot uint32

// None is the slot of no value. At(None) is a zero value that must not be changed.
const None Slot = 0

// Cached is about the most values whose records, in all the tables of a report, stay in a core's cache.
const Cached = 512

// Table maps ids to slots and slots to values. It does not allocate once it has
// reached its peak size.
type Table[T any] struct {
	cells   []cell[T]
	buckets []Slot // heads of hash chains; the length is a power of two
	free    Slot   // head of the chain of unused cells
	count   int
	seed    uint64
}

type cell[T any] struct {
	id    uint64
	next  Slot
	used  bool
	value T
}

// New returns an empty table.
func New[T any]() Table[T] {
	return Table[T]{cells: make([]cell[T], 1, 64), buckets: make([]Slot, 1024), seed: rand.Uint64() | 1}
}

// Clone returns a copy, in which the values have the same slots and later ones will be given the same.
func (t *Table[T]) Clone() Table[T] {
	c := *t
	c.cells, c.buckets = slices.Clone(t.cells), slices.Clone(t.buckets)
	return c
}

// bucket keeps neighbouring ids in neighbouring buckets, because the runtime
// hands ids out in sequence, and scatters blocks of 1024 at random, so that no
// file can aim its ids at one chain.
func (t *Table[T]) bucket(id uint64) *Slot {
	return &t.buckets[(id+(id>>10)*t.seed>>40)&uint64(len(t.buckets)-1)]
}

// Find returns the slot of id, or None.
func (t *Table[T]) Find(id uint64) Slot {
	s := *t.bucket(id)
	for s != None && t.cells[s].id != id {
		s = t.cells[s].next
	}
	return s
}

// Touch loads what Find will most likely need for id, without a branch. Its result means nothing.
func (t *Table[T]) Touch(id uint64) uint64 { return t.cells[*t.bucket(id)].id }

// At returns the value in a slot. The pointer is good until the next Add.
func (t *Table[T]) At(s Slot) *T { return &t.cells[s].value }

// ID returns the id under which a slot was added.
func (t *Table[T]) ID(s Slot) uint64 { return t.cells[s].id }

// Len returns the number of values in the table.
func (t *Table[T]) Len() int { return t.count }

// Peak returns the most values that the table has held at once.
func (t *Table[T]) Peak() int { return len(t.cells) - 1 }

// Add gives a slot to id, which must not be in the table. A reused slot still
// holds its last value, so that the caller can reuse that value's buffers.
func (t *Table[T]) Add(id uint64) Slot {
	if t.count == len(t.buckets)/2 {
		t.rehash()
	}
	s := t.free
	if s == None {
		s = Slot(len(t.cells))
		t.cells = extended(t.cells, len(t.cells)+1)
	}
	c, head := &t.cells[s], t.bucket(id)
	t.free = c.next
	c.id, c.next, c.used = id, *head, true
	*head = s
	t.count++
	return s
}

// Remove frees a slot that is in use.
func (t *Table[T]) Remove(s Slot) {
	c := &t.cells[s]
	link := t.bucket(c.id)
	for *link != s {
		link = &t.cells[*link].next
	}
	*link = c.next
	c.next, c.used = t.free, false
	t.free = s
	t.count--
}

// Slots yields the slots in use. The loop may remove them.
func (t *Table[T]) Slots() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for s := range t.cells {
			if t.cells[s].used && !yield(Slot(s)) {
				return
			}
		}
	}
}

func (t *Table[T]) rehash() {
	t.buckets = make([]Slot, 2*len(t.buckets))
	for s := range t.Slots() {
		head := t.bucket(t.cells[s].id)
		t.cells[s].next, *head = *head, s
	}
}

// Grow returns the element of a side table for slot s, extending the table as needed.
func Grow[T any](side *[]T, s Slot) *T {
	if int(s) >= len(*side) {
		*side = extended(*side, int(s)+1)
	}
	return &(*side)[s]
}

// extended lengthens a table with zero values.
func extended[T any](table []T, length int) []T {
	if length > cap(table) {
		larger := make([]T, 0, max(length, 2*cap(table)))
		askForHugePages(larger)
		table = append(larger, table...)
	}
	clear(table[len(table):length])
	return table[:length]
}
