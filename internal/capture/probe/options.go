package probe

import (
	"errors"
	"time"
)

// ErrRefused means that this user cannot have probes on this kernel.
var ErrRefused = errors.New("the kernel refuses probes")

// Options say how long to probe and what to keep.
type Options struct {
	// Duration is 0 for as long as the process runs and the context lasts.
	Duration time.Duration
	// Top is the number of slowest calls to keep of each function.
	Top int
	// Attached, if set, is called once the probes are in place. The cost is that
	// of the dearest call, or 0 if it is unknown.
	Attached func(pid int, cost time.Duration)
}
