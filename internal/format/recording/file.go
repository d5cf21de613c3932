package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"

	"github.com/goscope/goscope/internal/format/trace"
)

// File gives random access to the content of a file, a pipe or an entry of a
// zip, gunzipped if need be. It is a trace.Source.
type File struct {
	trace.Source
	head []byte
	// listedSize is what its folder or archive says, before any gunzipping.
	listedSize int64
	close      func() error
}

func openFile[F io.ReadCloser](r F, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return newFile(r)
}

// newFile takes over r, and closes it if it fails.
func newFile(r io.ReadCloser) (*File, error) {
	closers := []io.Closer{r}
	f := &File{close: sync.OnceValue(func() error { return closeAll(closers) })}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			f.listedSize = info.Size()
		}
	}
	var content io.Reader = r
	if file, ok := r.(*os.File); ok && isRegular(file.Stat()) {
		size, _ := file.Seek(0, io.SeekEnd)
		f.Source = io.NewSectionReader(file, 0, size)
		content = io.NewSectionReader(file, 0, size)
	}
	buffered := bufio.NewReader(content)
	content = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("its gzip header is damaged: %w", err), f.Close())
		}
		f.Source, content = nil, unzipped
	}
	if f.Source == nil {
		s, err := newSpool(content)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.Source, closers = s, append(closers, s)
	}
	head := make([]byte, trace.SniffSize)
	n, err := f.ReadAt(head, 0)
	if n == 0 && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, f.Close())
	}
	f.head = head[:n]
	return f, nil
}

func isRegular(info fs.FileInfo, err error) bool { return err == nil && info.Mode().IsRegular() }

// Close may be called more than once.
func (f *File) Close() error { return f.close() }

// reader reads the content from its beginning.
func (f *File) reader() io.Reader { return io.NewSectionReader(f, 0, math.MaxInt64) }

// wholeSize reads to the end if that is what it takes to know the size.
func (f *File) wholeSize() (int64, error) {
	if _, err := f.ReadAt(make([]byte, 1), math.MaxInt64-1); !errors.Is(err, io.EOF) {
		return 0, err
	}
	return f.Size(), nil
}

// sizeSoFar is how much of a stream has been read, or else the size.
func (f *File) sizeSoFar() int64 {
	if s, ok := f.Source.(*spool); ok {
		return s.written.Load()
	}
	return f.Size()
}

// IsTraceFile reports whether a file holds an execution trace, gzipped or not.
func IsTraceFile(name string) bool {
	f, err := openFile(os.Open(name))
	if err != nil {
		return false
	}
	defer f.Close()
	return trace.IsTrace(f.head)
}
