//go:build !linux

package sleeper

import (
	"context"
	"errors"
	"time"

	"github.com/goscope/goscope/internal/capture/inject"
)

var errNoProc = errors.New("-pid needs Linux\nRecord the binary from its start with 'goscope run', " +
	"or mount net/http/pprof and give its address")

// Find fails, since only Linux lets one process open another's pipes.
func Find(int) (*Process, error) { return nil, errNoProc }

// Successor fails as Find does.
func (*Process) Successor() (*Process, error) { return nil, errNoProc }

// Wake fails as Find does.
func (*Process) Wake(context.Context, inject.Order) (*Window, error) { return nil, errNoProc }

// Usage is never known.
func (*Process) Usage() (started time.Time, cpuTime time.Duration, cpus int) { return }
