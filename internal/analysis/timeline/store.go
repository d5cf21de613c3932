package timeline

import (
	"bufio"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/goscope/goscope/internal/base/tempfile"
)

// store is the index's file. It is written first, and then read, both from any number of goroutines.
type store struct {
	file   *tempfile.File
	adding sync.Mutex
	writer *bufio.Writer // which keeps its first error
	size   int64
	lost   atomic.Pointer[error]
}

// extent is a place in the store.
type extent struct {
	offset int64
	size   uint32
}

func newStore() (*store, error) {
	file, err := tempfile.New("timeline")
	if err != nil {
		return nil, storeError(err)
	}
	return &store{file: file, writer: bufio.NewWriterSize(file, 1<<20)}, nil
}

func storeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the timeline's temporary file failed: %w\n"+
		"Set TMPDIR to a folder with room for five times the trace", err)
}

func (s *store) add(data []byte) extent {
	s.adding.Lock()
	defer s.adding.Unlock()
	at := extent{s.size, uint32(len(data))}
	_, _ = s.writer.Write(data) // finish reports it
	s.size += int64(len(data))
	return at
}

func (s *store) finish() error { return storeError(s.writer.Flush()) }

// read reuses a buffer. After an error it returns nothing, and err says why.
func (s *store) read(at extent, buffer []byte) []byte {
	if cap(buffer) < int(at.size) {
		buffer = make([]byte, at.size)
	}
	if _, err := s.file.ReadAt(buffer[:at.size], at.offset); err != nil {
		s.lost.Store(&err)
		return buffer[:0]
	}
	return buffer[:at.size]
}

func (s *store) err() error {
	if err := s.lost.Load(); err != nil {
		return storeError(*err)
	}
	return nil
}
