package attach

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
)

// Follow hands a server's trace to read for as long as it lasts, with what is known of the server.
func (t Target) Follow(ctx context.Context, read func(recording.Manifest, io.Reader) error) error {
	const forADay = 24 * time.Hour
	s, err := locate(ctx, t)
	if err != nil {
		return err
	}
	m := recording.Manifest{Format: recording.Format, Producer: recording.ByAttach, URL: public(s.base)}
	asking, cancel := context.WithTimeout(ctx, t.Timeout)
	m.Service = cmp.Or(s.program(asking), s.base.Host)
	cancel()
	s.pooled.CloseIdleConnections() // each would be a goroutine in the trace

	var sampling sync.WaitGroup
	defer sampling.Wait()
	ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	sampling.Go(func() { s.keepSampling(ctx) })
	var arrived atomic.Int64
	sampling.Go(func() { s.keepFlowing(ctx, &arrived) })
	err = s.get(ctx, ask{"trace", seconds(forADay), s.once}, func(body io.Reader) error {
		return read(m, trickle{body, &arrived})
	})
	if err != nil {
		return fmt.Errorf("no trace from %s%s: %s", m.URL, s.route(), plaintext.Clean(s.scrub(err.Error())))
	}
	return nil
}

// keepSampling holds the CPU profiler when it can have it, since a trace has samples only then.
func (s *server) keepSampling(ctx context.Context) {
	const length, rest = time.Minute, 5 * time.Second
	for ctx.Err() == nil {
		retry := time.After(rest)
		_ = s.get(ctx, ask{"profile", seconds(length), s.once}, func(io.Reader) error { return nil })
		select {
		case <-ctx.Done():
		case <-retry:
		}
	}
}

// trickle counts what it reads, and reads little at a time: in the middle of
// a chunk, a body waits until it has filled all the room that it was given.
type trickle struct {
	body    io.Reader
	arrived *atomic.Int64
}

func (t trickle) Read(room []byte) (int, error) {
	n, err := t.body.Read(room[:min(len(room), 512)])
	t.arrived.Add(int64(n))
	return n, err
}

// keepFlowing gives a quiet server something to trace. net/http/pprof never flushes, so the last
// 4 kB of the trace stay in the server until more follow, which on an idle one takes seconds.
func (s *server) keepFlowing(ctx context.Context, arrived *atomic.Int64) {
	const plenty, requests = 16 << 10, 4 // a second
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for i, quiet := 0, arrived.Swap(0) < plenty; quiet && i < requests; i++ {
			_ = s.get(ctx, ask{"cmdline", nil, s.once}, func(io.Reader) error { return nil })
		}
	}
}
