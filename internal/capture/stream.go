package capture

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture/rawprofile"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// stream writes the profiles and metrics that a program's recorder sends.
type stream struct {
	// end lets the reading come to its end, once the program has.
	end func() error
	// isOnDisk says that the recorder writes to a file, where no image of the heap may go.
	isOnDisk bool
	// jobs lets the program go on, or exit, while its profiles are encoded.
	jobs    chan func() error
	written chan error

	dir   string
	files *recording.Writer
	whole map[recording.FileKind]*profile.File
	// opening has the first profiles, which the last count from. It is nil for a process that began with the recording.
	opening map[recording.FileKind]*profile.File

	heap     *rawprofile.Heap // nil without a snapshot
	progress *progress.Line

	kept      []byte // calls that the reader has not yet handed on
	keptBytes int64  // written
}

func newStream(dir string, line *progress.Line) *stream {
	s := &stream{
		end: func() error { return nil }, jobs: make(chan func() error, 32), written: make(chan error, 1),
		dir: dir, files: recording.NewWriter(dir), whole: map[recording.FileKind]*profile.File{}, progress: line,
	}
	go s.write()
	return s
}

// openStream makes a named pipe. Where there are none, it makes a file, and reads that at the end.
func openStream(path, dir string, line *progress.Line) (*stream, error) {
	isPipe, start := makePipe(path) == nil, time.Now()
	// While this is open, a pipe neither blocks nor ends before the program has opened it.
	keeper, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, keeper.Close())
	}
	s := newStream(dir, line)
	read := sync.OnceFunc(func() { s.read(in, start) })
	s.isOnDisk, s.end = !isPipe, func() error {
		err := keeper.Close()
		read()
		return errors.Join(err, in.Close(), os.Remove(path))
	}
	if isPipe {
		go read()
	}
	return s, nil
}

func (s *stream) read(in io.Reader, start time.Time) {
	err := rawprofile.Read(in, start, s)
	_, _ = io.Copy(io.Discard, in) // after an error, the program must still not block
	s.jobs <- func() error { return err }
	close(s.jobs)
}

func (s *stream) write() {
	var first error
	for job := range s.jobs {
		first = cmp.Or(first, job())
	}
	s.written <- first
}

// Reading implements rawprofile.Sink.
func (s *stream) Reading(r metrics.Reading) { s.jobs <- func() error { return s.files.AddReading(r) } }

// Profile implements rawprofile.Sink.
func (s *stream) Profile(kind recording.FileKind, file *profile.File) {
	s.jobs <- func() (err error) {
		if s.opening != nil && s.opening[kind] == nil && kind != recording.KindCPU && kind != recording.KindLeak {
			s.opening[kind] = file
			return s.files.PutProfile(recording.PeriodicFile(kind, 0), kind, file)
		}
		whole := file
		if earlier := s.whole[kind]; earlier != nil && kind == recording.KindCPU {
			whole, err = profile.Merge(earlier, file)
			if err != nil {
				return err
			}
		}
		s.whole[kind] = whole
		if kind == recording.KindLeak { // there is only the last
			return nil
		}
		return s.files.AddPeriodic(kind, file)
	}
}

// drain takes in all that the program sent, once it has ended. The stream may be nil.
func (s *stream) drain() error {
	if s == nil {
		return nil
	}
	return errors.Join(s.end(), <-s.written)
}

// close finishes the files. The stream has been drained, or is nil.
func (s *stream) close() (entries []recording.FileEntry, err error) {
	if s == nil {
		return nil, nil
	}
	for kind, file := range s.whole {
		if opening := s.opening[kind]; opening != nil && kind != recording.KindGoroutine {
			// Failing that, the last is kept, and readers meet the same trouble and say so.
			if delta, err := file.Since(opening); err == nil {
				file = delta
			}
		}
		err = cmp.Or(err, s.files.PutProfile(recording.ProfileFile(kind), kind, file))
	}
	entries, closeErr := s.files.Close()
	return entries, errors.Join(err, closeErr)
}

// heapRate returns the bytes per sample of the last heap profile, or 0. The stream is closed, or nil.
func (s *stream) heapRate() int {
	if s == nil || s.whole[recording.KindHeap] == nil {
		return 0
	}
	return int(s.whole[recording.KindHeap].BytesPerSample())
}
