package capture

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture/rawprofile"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// stream writes the profiles and metrics that a program's recorder sends down a named pipe.
type stream struct {
	// keeper holds the pipe open for writing, so that it neither blocks nor ends before the program has opened it.
	keeper *os.File
	// jobs lets the program go on, or exit, while its profiles are encoded.
	jobs    chan func() error
	written chan error

	dir   string
	files *recording.Writer
	whole map[recording.FileKind]*profile.File

	heap     *rawprofile.Heap // nil without a snapshot
	progress *progress.Line

	kept      []byte // calls that the reader has not yet handed on
	keptBytes int64  // written
}

func openStream(path, dir string, line *progress.Line) (*stream, error) {
	if err := makePipe(path); err != nil {
		return nil, err
	}
	keeper, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, keeper.Close())
	}
	s := &stream{
		keeper: keeper, jobs: make(chan func() error, 32), written: make(chan error, 1),
		dir: dir, files: recording.NewWriter(dir), whole: map[recording.FileKind]*profile.File{},
		progress: line,
	}
	go s.read(pipe)
	go s.write()
	return s, nil
}

func (s *stream) read(pipe *os.File) {
	err := rawprofile.Read(pipe, time.Now(), s)
	_, _ = io.Copy(io.Discard, pipe) // after an error, the program must still not block
	s.jobs <- func() error { return errors.Join(err, pipe.Close()) }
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
	return errors.Join(os.Remove(s.keeper.Name()), s.keeper.Close(), <-s.written)
}

// close finishes the files. The stream has been drained, or is nil.
func (s *stream) close() (entries []recording.FileEntry, err error) {
	if s == nil {
		return nil, nil
	}
	for kind, file := range s.whole {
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
