package analysis

import "github.com/goscope/goscope/internal/format/trace"

// InStep is consumers that take each chunk in turn, so that each may use what those before it made of the chunk.
type InStep []trace.Consumer

// Consume implements [Consumer].
func (all InStep) Consume(c *trace.Chunk) {
	for _, consumer := range all {
		consumer.Consume(c)
	}
}
