package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Splitter divides a trace into its generations as it arrives. After Header, any run of them is a trace too.
type Splitter struct {
	Header []byte
	in     *bufio.Reader
}

// NewSplitter reads the header.
func NewSplitter(r io.Reader) (*Splitter, error) {
	s := &Splitter{Header: make([]byte, headerSize), in: bufio.NewReaderSize(r, 2*maxBatchSize)}
	if _, err := io.ReadFull(s.in, s.Header); err != nil {
		return nil, err
	}
	_, version, err := parseHeader(s.Header)
	if err == nil && version < go122 {
		err = fmt.Errorf("a trace of format %v cannot be read before its end\nBuild the server with Go 1.22 or later",
			version)
	}
	return s, err
}

// Next copies one generation. After an error, what it has written is no whole one.
func (s *Splitter) Next(w io.Writer) error {
	for current := uint64(0); ; {
		first, err := s.in.Peek(1)
		if err != nil {
			return err
		}
		if wireType(first[0]) == wireEndOfGeneration {
			_, err = io.CopyN(w, s.in, 1)
			return err
		}
		generation, size, err := s.peekBatch(wireType(first[0]))
		if err != nil || current != 0 && generation != current { // formats before 1.26 mark no end
			return err
		}
		current = generation
		if _, err := io.CopyN(w, s.in, size); err != nil {
			return err
		}
	}
}

var errNoBatch = errors.New("the trace is damaged: a batch has a malformed header")

// peekBatch waits for no byte past the header, since the next may be a second away.
func (s *Splitter) peekBatch(typ wireType) (generation uint64, size int64, err error) {
	at := map[wireType]int{wireBatch: 1, wireExperimentalBatch: 2}[typ]
	if at == 0 {
		return 0, 0, errNoBatch
	}
	var fields [4]uint64 // the generation, the thread, the time, and the size of the payload
	for i := range fields {
		length := 0
		for end := at + 1; length == 0; end++ {
			header, err := s.in.Peek(end)
			if err != nil {
				return 0, 0, err
			}
			fields[i], length = binary.Uvarint(header[at:])
		}
		if length < 0 {
			return 0, 0, errNoBatch
		}
		at += length
	}
	if fields[3] > maxBatchSize {
		return 0, 0, errNoBatch
	}
	return fields[0], int64(at) + int64(fields[3]), nil
}
