package recording

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/goscope/goscope/internal/base/tempfile"
)

const maxSpool = 64 << 30

// spool gives random access to a stream by copying it to a temporary file. It
// only copies as far as has been asked for, so analysis runs alongside, and a
// stream that turns to garbage is not read to its end.
type spool struct {
	file    *tempfile.File
	written atomic.Int64
	ended   atomic.Bool

	mu     sync.Mutex
	stream io.Reader
	buf    []byte
	err    error // why the stream ended
}

func newSpool(stream io.Reader) (*spool, error) {
	file, err := tempfile.New("spool")
	if err != nil {
		return nil, fmt.Errorf("it must be copied to a temporary file: %w\n"+
			"Set TMPDIR to a folder that can be written", err)
	}
	return &spool{file: file, stream: stream, buf: make([]byte, 256<<10)}, nil
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	var ended error
	if end := offset + int64(len(p)); end > s.written.Load() {
		ended = s.fill(end)
	}
	n, err := s.file.ReadAt(p[:max(0, min(int64(len(p)), s.written.Load()-offset))], offset)
	if err == nil {
		err = ended
	}
	return n, err
}

// fill copies up to end, or returns why it cannot.
func (s *spool) fill(end int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.written.Load() < end {
		if s.err != nil {
			return s.err
		}
		n, err := s.stream.Read(s.buf)
		if _, writeErr := s.file.Write(s.buf[:n]); writeErr != nil {
			err = fmt.Errorf("it cannot be copied to a temporary file: %w", writeErr)
		} else if s.written.Add(int64(n)) > maxSpool {
			err = fmt.Errorf("it is larger than the limit of %d GiB for compressed or piped input", maxSpool>>30)
		} else if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the compressed data is cut short")
		}
		s.err = err
		s.ended.Store(errors.Is(err, io.EOF))
	}
	return nil
}

func (s *spool) Size() int64 {
	if !s.ended.Load() {
		return -1
	}
	return s.written.Load()
}

func (s *spool) Close() error { return s.file.Close() }
