// Package sleeper wakes the recorder in a process that 'goscope build' made.
//
// The recorder holds both ends of four pipes, whose descriptors rise in this order and have the flag O_NOATIME:
// the bell, the log, the trace and the stream. goscope opens them through /proc/PID/fd. So the kernel decides who
// may, and the process needs neither a network nor a file system, whatever namespaces it is in.
//
// An order on the bell wakes the recorder, which then closes its own writing end of it. One more byte asks it to
// finish, and the bell's end tells it that goscope is gone. After a window it closes all, and makes new pipes.
package sleeper

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/goscope/goscope/internal/capture/inject"
)

// Process is one with a recorder, which is held open so that it can be read after the process has ended.
type Process struct {
	PID int
	// Name is the program's.
	Name       string
	Executable *os.File
	Method     inject.Method

	identity string // what a restart keeps
	seen     int64  // in ticks since the system started
}

func (p *Process) String() string { return fmt.Sprintf("process %d (%s)", p.PID, p.Name) }

// Close releases the executable.
func (p *Process) Close() { _ = p.Executable.Close() }

// Window is a recorder that is awake. Each reader ends when it is asleep again, and all must be read meanwhile.
type Window struct {
	Log, Trace, Stream io.Reader

	bell  *os.File
	pipes []*os.File
}

// Finish asks the recorder to end the window, and to send the rest.
func (w *Window) Finish() { _, _ = w.bell.Write([]byte{0}) } // it may be over already

// Close sends a recorder that is still awake back to sleep.
func (w *Window) Close() {
	for _, pipe := range w.pipes {
		_ = pipe.Close() // nothing is written that could be lost
	}
}

// ErrGone says that there is no process with an id.
var ErrGone = errors.New("there is no such process")
