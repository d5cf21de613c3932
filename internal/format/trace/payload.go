package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// payload reads the fields of a batch in turn. After the first error it is
// empty and returns zeros, so callers check err once per entry.
type payload struct {
	data []byte
	err  error
}

var errOverrun = errors.New("an entry runs past the end of its batch")

func (p *payload) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.data = nil
}

func (p *payload) more() bool { return len(p.data) > 0 }

func (p *payload) bytes(n int) []byte {
	if n > len(p.data) {
		p.fail(errOverrun)
		return nil
	}
	b := p.data[:n]
	p.data = p.data[n:]
	return b
}

func (p *payload) byte() byte {
	if b := p.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (p *payload) uvarint() uint64 {
	v, n := binary.Uvarint(p.data)
	if n <= 0 {
		p.fail(errOverrun)
		return 0
	}
	p.data = p.data[n:]
	return v
}

// count reads a length field, which must not exceed limit.
func (p *payload) count(what string, limit uint64) int {
	n := p.uvarint()
	if n > limit {
		p.fail(fmt.Errorf("%s is %d, and the format allows %d", what, n, limit))
		return 0
	}
	return int(n)
}

func (p *payload) expect(typ wireType) {
	if got := wireType(p.byte()); got != typ {
		p.fail(fmt.Errorf("a table has an entry of type %d where type %d belongs", got, typ))
	}
}

// appendTo reads the batch's payload onto the end of buf.
func (b batch) appendTo(buf []byte, src io.ReaderAt) ([]byte, error) {
	buf = slices.Grow(buf, b.size)
	if n, err := src.ReadAt(buf[len(buf):len(buf)+b.size], b.offset); n < b.size {
		//nolint:errorlint // io.EOF must not pass for a clean end
		return buf, fmt.Errorf("a batch cannot be read: %v", err)
	}
	return buf[:len(buf)+b.size], nil
}
