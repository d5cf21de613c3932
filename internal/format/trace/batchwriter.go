package trace

import (
	"encoding/binary"
	"io"
)

// batchWriter packs entries into batches, and begins another when one is full.
type batchWriter struct {
	w   io.Writer
	err error

	generation, thread uint64
	ticks, elapsed     uint64
	opening            int // the bytes that each batch of a table begins with
	data               []byte
}

func (b *batchWriter) begin(thread, ticks uint64, opening ...byte) {
	b.thread, b.ticks, b.elapsed = thread, ticks, 0
	b.opening, b.data = len(opening), append(b.data[:0], opening...)
}

// add appends an entry that comes delta ticks after the one before.
func (b *batchWriter) add(entry []byte, delta uint64) {
	if len(b.data)+len(entry) > maxBatchSize {
		b.flush()
	}
	b.data = append(b.data, entry...)
	b.elapsed += delta
}

func (b *batchWriter) flush() {
	b.write(appendUvarints([]byte{byte(wireBatch)}, b.generation, b.thread, b.ticks, uint64(len(b.data))))
	b.write(b.data)
	b.data, b.ticks, b.elapsed = b.data[:b.opening], b.ticks+b.elapsed, 0
}

func (b *batchWriter) write(data []byte) {
	if b.err == nil {
		_, b.err = b.w.Write(data)
	}
}

func appendUvarints(buf []byte, values ...uint64) []byte {
	for _, v := range values {
		buf = binary.AppendUvarint(buf, v)
	}
	return buf
}
