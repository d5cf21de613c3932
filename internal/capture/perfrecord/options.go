// Package perfrecord runs 'perf record' beside a program, of which it is neither the parent nor a wrapper.
package perfrecord

import (
	"errors"
	"os/exec"
)

// The errors that callers tell apart.
var (
	ErrRefused = errors.New("the kernel does not let perf sample")
	ErrFull    = errors.New("perf.data has reached its limit")
)

// Options say what perf samples. Their zero value means no perf.
type Options struct {
	Events string // as 'perf record -e' takes them
	Hz     int
}

// On reports whether perf is wanted.
func (o Options) On() bool { return o != Options{} }

// Recorder is a perf that is ready to sample.
type Recorder interface {
	// Launch starts a program, which is sampled with all of its threads and children.
	Launch(*exec.Cmd) error
	// Stop completes the file. It returns ErrFull if that had reached its limit.
	Stop() error
}
