// Package progress shows long work on one line of a terminal.
package progress

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	quick  = 300 * time.Millisecond // work that ends within this shows nothing
	redraw = 100 * time.Millisecond
)

// Line is where progress shows. Of several pieces of work at a time, it shows one.
type Line struct {
	w       io.Writer
	taken   sync.Mutex
	stopped atomic.Bool
}

// On returns the line of a terminal, or of io.Discard.
func On(w io.Writer) *Line { return &Line{w: w} }

// Stop keeps all later work from showing.
func (l *Line) Stop() { l.stopped.Store(true) }

// Reading shows how much of a trace of some size, or of -1 for an unknown one, has been read.
func (l *Line) Reading(size int64) (update func(offset int64), done func()) {
	return l.begin("reading the trace", size,
		progressbar.OptionShowBytes(size < 0), progressbar.OptionSetElapsedTime(false))
}

// While shows a spinner and the time so far, for work that cannot tell how far it is.
func (l *Line) While(what string, work func() error) error {
	update, done := l.begin(what, -1)
	defer done()
	result := make(chan error)
	go func() { result <- work() }()
	for ticks := int64(1); ; ticks++ {
		select {
		case err := <-result:
			return err
		case <-time.After(redraw):
			update(ticks)
		}
	}
}

func (l *Line) begin(what string, size int64, options ...progressbar.Option) (update func(int64), done func()) {
	began := time.Now()
	var bar *progressbar.ProgressBar
	// Progress that cannot be shown is no reason to stop, so the errors are dropped.
	update = func(n int64) {
		if bar == nil && time.Since(began) > quick && !l.stopped.Load() && l.taken.TryLock() {
			bar = progressbar.NewOptions64(size, append(options,
				progressbar.OptionSetWriter(l.w), progressbar.OptionSetDescription(what),
				progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false),
				progressbar.OptionThrottle(redraw), progressbar.OptionSetSpinnerChangeInterval(0))...)
		}
		if bar != nil {
			_ = bar.Set64(n)
		}
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
			l.taken.Unlock()
		}
	}
}
