package trace

import (
	"fmt"
	"strings"
)

// InStep is consumers that take each chunk in turn, so that each may use what those before it made of the chunk.
// Those may by then be at later chunks, so they keep it in a [PerChunk].
type InStep []Consumer

// Consume implements [Consumer].
func (all InStep) Consume(c *Chunk) {
	for _, consumer := range all {
		consumer.Consume(c)
	}
}

// places is the most chunks that are in flight.
const places = 16

// PerChunk holds a value for each chunk in flight. One is reused for a later chunk.
type PerChunk[T any] [places]T

// Of returns a chunk's value.
func (p *PerChunk[T]) Of(c *Chunk) *T { return &p[c.place] }

func nameOf(consumer Consumer) string { return strings.TrimPrefix(fmt.Sprintf("%T", consumer), "*") }
