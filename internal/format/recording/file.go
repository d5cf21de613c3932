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

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// File gives random access to the content of a file, a pipe or an entry of a
// zip, gunzipped if need be. It is a trace.Source.
type File struct {
	trace.Source
	head  []byte
	close func() error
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

func (f *File) isZip() bool { return bytes.HasPrefix(f.head, []byte("PK\x03\x04")) }

// reader reads the content from its beginning.
func (f *File) reader() io.Reader { return io.NewSectionReader(f, 0, math.MaxInt64) }

// wholeSize reads to the end if that is what it takes to know the size.
func (f *File) wholeSize() (int64, error) {
	if _, err := f.ReadAt(make([]byte, 1), math.MaxInt64-1); !errors.Is(err, io.EOF) {
		return 0, err
	}
	return f.Size(), nil
}

// checkIsTrace names what a file is instead of a trace.
func (f *File) checkIsTrace() error {
	switch head := f.head; {
	case trace.IsTrace(head):
		return nil
	case len(head) == 0:
		return errors.New("the file is empty: the program ended before it wrote any trace or profile\n" +
			"Record it with 'goscope run'")
	case bytes.Contains(head[:min(len(head), 16)], []byte("g\x00o\x00 \x001\x00.\x00")):
		return errors.New("a shell re-encoded this trace as UTF-16, which destroys it\n" +
			"Fetch it again with 'curl -o FILE' instead of '> FILE'")
	case hasBOM(head) && bytes.Contains(head[:min(len(head), 8)], []byte{0x1f, 0}):
		return errors.New("a shell re-encoded this compressed file as UTF-16, which destroys it\n" +
			"Fetch it again with 'curl -o FILE' instead of '> FILE'")
	case len(head) < 16 && bytes.HasPrefix(head, []byte("go 1.")[:min(len(head), 5)]):
		return errors.New("the trace is cut short inside its header\nCopy or record it again")
	case plaintext.PrefixLen(head) == len(head):
		return fmt.Errorf("this is text, not a trace, a profile or a goroutine dump: %s\n"+
			"If it came from a server, the download failed: fetch it again", plaintext.Quote(head))
	}
	return errors.New("this is not a Go execution trace, a pprof profile or a goroutine dump, or it is damaged\n" +
		"Name a recording, or a file written by runtime/trace or runtime/pprof")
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
