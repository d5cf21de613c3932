package attach

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/tempfile"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

func seconds(d time.Duration) url.Values {
	return url.Values{"seconds": {strconv.FormatInt(int64(d/time.Second), 10)}}
}

// quotable is how much of an answer is looked at to say what it is.
const quotable = 4 << 10

// wrongBody quotes an answer that has the status of success, if it is text.
func (s *server) wrongBody(body []byte, wanted string) error {
	body = body[:min(len(body), quotable)]
	if len(body) > 0 && plaintext.PrefixLen(body) == len(body) {
		return fmt.Errorf("the server sent text instead of %s: %s", wanted, s.quote(body))
	}
	return fmt.Errorf("what the server sent is not %s", wanted)
}

// copyAtMost fails for an answer that is larger than a limit.
func copyAtMost(w io.Writer, r io.Reader, limit int64) error {
	size, err := io.Copy(w, io.LimitReader(r, limit+1))
	if size > limit {
		return fmt.Errorf("the answer is larger than the limit of %d MiB", limit>>20)
	}
	return err
}

// small fetches an answer that has no reason to be large.
func (s *server) small(ctx context.Context, name string) ([]byte, error) {
	var body bytes.Buffer
	err := s.get(ctx, ask{name: name}, func(r io.Reader) error { return copyAtMost(&body, r, metrics.MaxLine) })
	return body.Bytes(), err
}

// large expands an answer onto the disk, so that one without end takes no memory, and passes it to decode once whole.
func (s *session) large(ctx context.Context, request ask, decode func(*io.SectionReader) error) error {
	file, err := tempfile.NewIn(s.dir, "answer")
	if err != nil {
		return err
	}
	defer file.Close()
	err = s.server.get(ctx, request, func(r io.Reader) (err error) {
		in := bufio.NewReader(r)
		r = in
		if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" { // a failure shows at the next read
			// The limit is on both sides, since any amount of gzip may expand to nothing.
			r, err = gzip.NewReader(io.LimitReader(in, profile.MaxBytes))
			if err != nil {
				return err
			}
		}
		return copyAtMost(file, r, profile.MaxBytes)
	})
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	s.decoding.Lock()
	defer s.decoding.Unlock()
	if size > profile.MaxBytes/8 {
		defer debug.FreeOSMemory() // or the next would come on top of this one's garbage
	}
	return decode(io.NewSectionReader(file, 0, size))
}

func (s *session) wrongFile(body *io.SectionReader, wanted string) error {
	head, _ := io.ReadAll(io.NewSectionReader(body, 0, quotable)) // then there is nothing to quote
	return s.server.wrongBody(head, wanted)
}

func (s *session) profile(ctx context.Context, kind recording.FileKind, request ask) (file *profile.File, err error) {
	err = s.large(ctx, request, func(body *io.SectionReader) (err error) {
		file, err = profile.Parse(body)
		if errors.Is(err, profile.ErrNotProfile) || err == nil && !file.Fits(profile.Type(kind)) {
			return s.wrongFile(body, "a "+string(kind)+" profile")
		}
		return err
	})
	return file, err
}

var errCapped = errors.New("it reached its size cap; raise -max-size to keep more")

// trace keeps whatever arrives, since the generations before a cut can be read.
func (s *server) trace(ctx context.Context, request ask, dir string, maxBytes int64) (size int64, err error) {
	err = s.get(ctx, request, func(r io.Reader) error {
		const headerSize = 16
		in := bufio.NewReader(r)
		if head, err := in.Peek(headerSize); len(head) < headerSize && !errors.Is(err, io.EOF) {
			return err
		} else if !trace.IsTrace(head) {
			head, _ = in.Peek(in.Size()) // to quote what there is
			return s.wrongBody(head, "a trace")
		}
		file, err := recording.CreateFile(filepath.Join(dir, recording.TraceFile))
		if err != nil {
			return err
		}
		size, err = io.Copy(file, io.LimitReader(in, maxBytes))
		if err == nil && size == maxBytes {
			err = errCapped
		}
		return errors.Join(err, file.Close())
	})
	return size, err
}

// metricsPath leads from the profiles to where package recordhttp asks to be mounted.
const metricsPath = "../goscope/metrics"

func (s *server) reading(ctx context.Context) (*metrics.Reading, error) {
	body, err := s.small(ctx, metricsPath)
	if err != nil {
		return nil, err
	}
	reading, err := metrics.Parse(body)
	if err != nil {
		return nil, s.wrongBody(body, "metrics")
	}
	return reading, nil
}

func (s *session) dump(ctx context.Context) (text []byte, err error) {
	request := ask{name: "goroutine", query: url.Values{"debug": {"2"}}}
	err = s.large(ctx, request, func(body *io.SectionReader) error {
		if _, err := dump.Parse(body); err != nil {
			return s.wrongFile(body, "a goroutine dump")
		}
		text = make([]byte, body.Size())
		_, err := body.ReadAt(text, 0)
		return err
	})
	return text, err
}

// probe asks for the profile that costs the server least, and returns its beginning.
func (s *server) probe(ctx context.Context) (head []byte, err error) {
	err = s.get(ctx, ask{name: "threadcreate"}, func(r io.Reader) error {
		head = make([]byte, 512)
		n, _ := r.Read(head) // the server is there, whatever becomes of the rest
		head = head[:n]
		return nil
	})
	return head, err
}

// isGone asks twice, since a process that is dying may still take a connection.
func (s *server) isGone(ctx context.Context) bool {
	_, err := s.probe(ctx)
	if err != nil {
		_, err = s.probe(ctx)
	}
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// program returns the server's name, or "". Its arguments may hold secrets, and are dropped.
func (s *server) program(ctx context.Context) string {
	body, err := s.small(ctx, "cmdline")
	first, _, _ := strings.Cut(string(body), "\x00")
	name := path.Base(strings.ReplaceAll(first, `\`, "/"))
	if err == nil && len(name) <= 100 && programName.MatchString(name) && !s.hasCredential(name) {
		return strings.TrimSuffix(name, ".exe")
	}
	return ""
}

var (
	programName    = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	samplingPeriod = regexp.MustCompile(`(?m)^sampling period=(\d+)$`)
)

// mutexFraction is only in the profile's text form. It returns 0 if it is off, or not known.
func (s *server) mutexFraction(ctx context.Context) (fraction int) {
	_ = s.get(ctx, ask{name: "mutex", query: url.Values{"debug": {"1"}}}, func(r io.Reader) error {
		head, _ := bufio.NewReader(r).Peek(128)
		if match := samplingPeriod.FindSubmatch(head); match != nil {
			fraction, _ = strconv.Atoi(string(match[1]))
		}
		return nil
	})
	return fraction
}
