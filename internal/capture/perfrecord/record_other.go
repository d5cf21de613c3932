//go:build !linux

package perfrecord

import (
	"errors"
	"os/exec"
)

// Start fails, as there is no perf.
func Start(Options, string, int64) (Recorder, error) {
	return nil, errors.New("-perf needs Linux\nLeave it out")
}

// Shield does nothing.
func Shield(*exec.Cmd) {}
