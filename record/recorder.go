package record

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Recorder is a recording under way. Its methods are safe for concurrent use.
type Recorder struct {
	opts     Options
	store    *store
	profiles *profilers

	stopOnce      sync.Once
	stop, stopped chan struct{}
	panicked      atomic.Bool

	mu   sync.Mutex
	errs []error
	dir  string
	// unwritten are the failures that the next manifest will tell of.
	unwritten []string
}

func newRecorder(opts Options, k kind) *Recorder {
	r := &Recorder{opts: opts, stop: make(chan struct{}), stopped: make(chan struct{})}
	r.store = &store{root: opts.Dir, service: opts.Service, host: opts.Host, kind: k, limit: opts.MaxBytes}
	r.profiles = &profilers{on: opts.Profilers, fail: r.fail}
	return r
}

// run returns once work has called started, so that what the program does next is recorded.
func (r *Recorder) run(work func(started func())) {
	ready := make(chan struct{})
	started := sync.OnceFunc(func() { close(ready) })
	go r.guard(work, started)
	select {
	case <-ready:
	case <-time.After(time.Second): // the disk is stuck, or OnError is
	}
}

func (r *Recorder) guard(work func(started func()), started func()) {
	defer close(r.stopped)
	defer started()
	defer func() {
		if v := recover(); v != nil {
			r.keep(fmt.Errorf("record: stopped after a panic: %v", v))
		}
	}()
	defer r.profiles.switchOff()
	r.profiles.switchOn(r.opts)
	work(started)
}

// fail takes a nil err too.
func (r *Recorder) fail(what string, err error) {
	if err == nil {
		return
	}
	err = fmt.Errorf("record: %s: %w", what, err)
	r.keep(err)
	if r.opts.OnError != nil {
		defer func() { _ = recover() }() // a faulty callback must end neither the program nor the recording
		r.opts.OnError(err)
	}
}

func (r *Recorder) keep(err error) {
	const most = 16
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errs = append(slices.DeleteFunc(r.errs, func(e error) bool { return e.Error() == err.Error() }), err)
	r.errs = r.errs[max(0, len(r.errs)-most):]
	if !slices.Contains(r.unwritten, err.Error()) {
		r.unwritten = append(r.unwritten[max(0, len(r.unwritten)+1-most):], err.Error())
	}
}

func (r *Recorder) takeWarnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	warnings := r.unwritten
	r.unwritten = nil
	return warnings
}

// Err returns the latest distinct failures, or nil.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(r.errs...)
}

// Dir returns the folder of the newest recording, or "" if there is none.
func (r *Recorder) Dir() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dir
}

// Stop finishes the recording, turns the profilers off, and returns what Err
// would. If that takes over 30 seconds, it returns and lets the work go on.
// Deferred and run by a panic, it notes that in the recording, and the panic goes on.
func (r *Recorder) Stop() error {
	r.stopOnce.Do(func() {
		r.panicked.Store(isPanicking())
		close(r.stop)
	})
	select {
	case <-r.stopped:
		return r.Err()
	case <-time.After(30 * time.Second):
		return errors.Join(r.Err(), errors.New("record: the recording is still being written"))
	}
}
