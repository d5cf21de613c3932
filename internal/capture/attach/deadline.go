package attach

import (
	"context"
	"sync"
	"time"
)

// A recording has one deadline: its window and the timeout. So that one slow answer does not cost all that follow
// it, each step before and after the window gets half of the time that there is to spare.

// step runs requests side by side, within half of what is left once so much time is kept back.
func (s *session) step(ctx context.Context, kept time.Duration, requests ...func(context.Context)) {
	deadline, _ := ctx.Deadline()
	spare := min(s.Timeout, time.Until(deadline)-kept)
	ctx, cancel := context.WithTimeoutCause(ctx, spare/2, s.server.tooSlow)
	defer cancel()
	<-together(ctx, requests...)
}

// together runs requests side by side. It closes the channel after the last.
func together(ctx context.Context, requests ...func(context.Context)) <-chan struct{} {
	var all sync.WaitGroup
	for _, request := range requests {
		all.Go(func() { request(ctx) })
	}
	done := make(chan struct{})
	go func() {
		all.Wait()
		close(done)
	}()
	return done
}

// outlasting returns a context that also ends some time after another does.
func outlasting(ctx, other context.Context, by time.Duration, cause error) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { time.AfterFunc(by, func() { cancel(cause) }) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
