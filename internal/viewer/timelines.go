package viewer

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

// timelines has the index of a whole trace, and of the parts that were looked at before that was ready.
type timelines struct {
	server    *Server
	recording *session.Recording

	// onePart is held while a part is built, so that quick scrolling cannot multiply the memory.
	onePart sync.Mutex

	mu       sync.Mutex
	byWindow map[trace.Window]*indexing
}

// indexing is an index in the making. Its results are good once done is closed.
type indexing struct {
	done  chan struct{}
	read  atomic.Value // the share of the trace, as a float64
	index *timeline.Index
	err   error
}

// of begins an index the first time that it is asked for. The zero Window is the whole.
func (t *timelines) of(w trace.Window) *indexing {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byWindow[w] == nil {
		x := &indexing{done: make(chan struct{})}
		x.read.Store(0.0)
		t.byWindow[w] = x
		t.server.building.Go(func() { t.build(t.server.ctx, x, w) })
	}
	return t.byWindow[w]
}

// build keeps the index open until the context ends.
func (t *timelines) build(ctx context.Context, x *indexing, w trace.Window) {
	if w == (trace.Window{}) {
		x.index, x.err = t.recording.Timeline(ctx, func(share float64) { x.read.Store(share) })
	} else {
		t.onePart.Lock()
		x.index, x.err = t.recording.TimelineOf(ctx, w)
		t.onePart.Unlock()
	}
	close(x.done)
	if x.err == nil {
		<-ctx.Done()
		_ = x.index.Close()
	}
}

func (x *indexing) await(ctx context.Context) (*timeline.Index, error) {
	select {
	case <-x.done:
	case <-ctx.Done():
	}
	select {
	case <-x.done:
		return x.index, x.err
	default:
		return nil, ctx.Err()
	}
}
