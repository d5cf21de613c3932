package attach

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/dump"
	"github.com/goscope/goscope/internal/metrics"
	"github.com/goscope/goscope/internal/plaintext"
	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/trace"
)

func seconds(d time.Duration) url.Values {
	return url.Values{"seconds": {strconv.FormatInt(int64(d/time.Second), 10)}}
}

// wrongBody quotes an answer that has the status of success, if it is text.
func (s *server) wrongBody(body []byte, wanted string) error {
	if body = body[:min(len(body), 4<<10)]; len(body) > 0 && plaintext.PrefixLen(body) == len(body) {
		return fmt.Errorf("the server sent text instead of %s: %s", wanted, s.quote(body))
	}
	return fmt.Errorf("what the server sent is not %s", wanted)
}

func (s *server) bytes(ctx context.Context, name string, query url.Values, takes time.Duration, limit int64) (body []byte, err error) {
	err = s.get(ctx, name, query, takes, func(r io.Reader) (err error) {
		if body, err = io.ReadAll(io.LimitReader(r, limit+1)); int64(len(body)) > limit {
			return fmt.Errorf("the answer is larger than the limit of %d MiB", limit>>20)
		}
		return err
	})
	return body, err
}

func (s *server) profile(ctx context.Context, kind recording.FileKind, query url.Values, takes time.Duration) (*profile.File, error) {
	name := string(kind)
	if kind == recording.KindCPU {
		name = "profile"
	}
	body, err := s.bytes(ctx, name, query, takes, profile.MaxBytes)
	if err != nil {
		return nil, err
	}
	file, err := profile.Parse(bytes.NewReader(body))
	if errors.Is(err, profile.ErrNotProfile) || err == nil && !file.Fits(profile.Type(kind)) {
		return nil, s.wrongBody(body, "a "+string(kind)+" profile")
	}
	return file, err
}

var errCapped = errors.New("it reached its size cap; raise -max-size to keep more")

// trace keeps whatever arrives, since the generations before a cut can be read.
func (s *server) trace(ctx context.Context, dir string, duration time.Duration, maxBytes int64) (size int64, err error) {
	err = s.get(ctx, "trace", seconds(duration), duration, func(r io.Reader) error {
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
		if size, err = io.Copy(file, io.LimitReader(in, maxBytes)); err == nil && size == maxBytes {
			err = errCapped
		}
		return errors.Join(err, file.Close())
	})
	return size, err
}

// metricsPath leads from the profiles to where package recordhttp asks to be mounted.
const metricsPath = "../goscope/metrics"

func (s *server) reading(ctx context.Context) (*metrics.Reading, error) {
	body, err := s.bytes(ctx, metricsPath, nil, 0, metrics.MaxLine)
	if err != nil {
		return nil, err
	}
	reading, err := metrics.Parse(body)
	if err != nil {
		return nil, s.wrongBody(body, "metrics")
	}
	return reading, nil
}

func (s *server) dump(ctx context.Context) ([]byte, error) {
	const limit = 128 << 20 // the runtime stops at half of it
	body, err := s.bytes(ctx, "goroutine", url.Values{"debug": {"2"}}, 0, limit)
	if err != nil {
		return nil, err
	}
	if _, err := dump.Parse(bytes.NewReader(body)); err != nil {
		return nil, s.wrongBody(body, "a goroutine dump")
	}
	return body, nil
}

// probe asks for the profile that costs the server least.
func (s *server) probe(ctx context.Context) ([]byte, error) {
	return s.bytes(ctx, "threadcreate", nil, 0, 16<<20)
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
	body, err := s.bytes(ctx, "cmdline", nil, 0, 1<<20)
	first, _, _ := strings.Cut(string(body), "\x00")
	if name := path.Base(strings.ReplaceAll(first, `\`, "/")); err == nil && len(name) <= 100 && programName.MatchString(name) && s.scrub(name) == name {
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
	_ = s.get(ctx, "mutex", url.Values{"debug": {"1"}}, 0, func(r io.Reader) error {
		head, _ := bufio.NewReader(r).Peek(128)
		if match := samplingPeriod.FindSubmatch(head); match != nil {
			fraction, _ = strconv.Atoi(string(match[1]))
		}
		return nil
	})
	return fraction
}
