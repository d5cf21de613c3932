package attach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// The trace and the CPU profile are requests that last, and whose end only comes when the server stops them.
// It does so early for a client that closes the sending half of its connection, and still answers on the other.
// Behind a proxy that does not pass this on, the CPU profile is fetched in pieces, and an interrupt awaits one.

// piece is short enough to wait for, and longer than a trace holds events back.
const piece = 2 * time.Second

// hangingUp returns a context whose request closes its sending half when stop ends.
func hangingUp(ctx, stop context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		const sending = 20 * time.Millisecond // net/http does not tell when a request has left its buffer
		time.AfterFunc(sending, func() {
			if conn, ok := got.Conn.(interface{ CloseWrite() error }); ok {
				context.AfterFunc(stop, func() { _ = conn.CloseWrite() }) // the request may be long over
			}
		})
	}})
}

// canStop tries hanging up on a request that costs nothing. Only net/http/pprof itself then answers in this way.
func (s *server) canStop(ctx context.Context) bool {
	now, stop := context.WithCancel(ctx)
	stop()
	trial := ask{"threadcreate", seconds(time.Second), s.stoppable}
	r, ok := errors.AsType[*refusal](s.get(hangingUp(ctx, now), trial, func(io.Reader) error { return nil }))
	return ok && r.status == http.StatusInternalServerError && r.byPprof
}

func (s *session) fetchCPU(ctx, window context.Context) {
	if s.canStop {
		s.addCPU(hangingUp(ctx, window), nil, s.Duration, s.server.stoppable)
		return
	}
	var whole *profile.File
	for left := s.Duration; left > 0 && window.Err() == nil; {
		start, length := time.Now(), min(left, piece)
		whole = s.addCPU(ctx, whole, length, s.server.once)
		if whole == nil || time.Since(start) < length/2 { // such a server would be asked without pause
			return
		}
		left = time.Until(s.manifest.Start.Add(s.Duration)).Round(time.Second)
	}
}

// addCPU stores and returns the profile so far with one more piece. It returns nil if that fails.
func (s *session) addCPU(ctx context.Context, sofar *profile.File, d time.Duration, via *http.Transport) *profile.File {
	const cpu = recording.KindCPU
	file, err := s.profile(ctx, cpu, ask{"profile", seconds(d), via})
	if err == nil && sofar != nil {
		file, err = profile.Merge(sofar, file)
	}
	if s.fail(cpu, withTimeoutHint(err)) || s.fail(cpu, s.files.PutProfile(recording.ProfileFile(cpu), cpu, file)) {
		return nil
	}
	s.update(func(m *recording.Manifest) { m.Rates.CPUHz = file.CPUHz() })
	return file
}

func (s *session) fetchTrace(ctx, window context.Context) {
	request := ask{"trace", seconds(s.Duration), s.server.once}
	if s.canStop {
		ctx, request.via = hangingUp(ctx, window), s.server.stoppable
	} else {
		var release func()
		ctx, release = outlasting(ctx, window, piece, errInterrupted)
		defer release()
	}
	start := time.Now()
	size, err := s.server.trace(ctx, request, s.dir, s.MaxBytes)
	s.fail(recording.KindTrace, withTimeoutHint(err))
	if size > 0 {
		s.files.List(recording.FileEntry{
			Name: recording.TraceFile, Kind: recording.KindTrace, Aggregation: recording.Delta,
			Start: start, End: time.Now(), Bytes: size,
		})
		s.update(func(m *recording.Manifest) { m.TraceFlushed = err == nil })
	}
}

var errInterrupted = errors.New("goscope was interrupted, and the server could not be told to finish it")

func withTimeoutHint(err error) error {
	if errors.Is(err, errDropped) {
		const hint = "if it is still up, a write timeout there or in a proxy is shorter than -duration"
		return fmt.Errorf("%w; %s", errDropped, hint)
	}
	return err
}
