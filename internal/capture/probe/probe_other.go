//go:build !linux

package probe

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

func supported() error {
	return fmt.Errorf("probes work only on Linux, and this is %s; try 'goscope run' or 'goscope attach'", runtime.GOOS)
}

// Process needs Linux.
func (p *Plan) Process(context.Context, int, Options) (*Result, error) { return nil, supported() }

// Command needs Linux.
func (p *Plan) Command(context.Context, *exec.Cmd, Options) (*Result, error) { return nil, supported() }

func relay(*os.Process, os.Signal) {}
