package trace

// InStep is consumers that take each chunk in turn, so that each may use what those before it made of the chunk.
type InStep []Consumer

// Consume implements [Consumer].
func (all InStep) Consume(c *Chunk) {
	for _, consumer := range all {
		consumer.Consume(c)
	}
}
