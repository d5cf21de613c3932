//go:build !unix

package lab

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"
)

// New returns errUnsupported, so nothing else in this file is ever reached.
var errUnsupported = errors.New("measuring overhead is not supported on " + runtime.GOOS + ": use Linux or macOS; " +
	"-results works here")

var freezeSignal, thawSignal os.Signal

func joinGroup(*exec.Cmd, int) {}

func runAs(*exec.Cmd, int, int) {}

func watch(int, chan<- time.Time) error { return errUnsupported }

func mapCounter(*os.File) (*atomic.Int64, func() error, error) { return nil, nil, errUnsupported }
