//go:build !unix

package capture

import (
	"errors"
	"os"
	"syscall"

	"github.com/goscope/goscope/internal/format/recording"
)

var relayedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// witness has nothing to find out: a console's events go to all of its processes.
type witness struct{}

func newWitness() *witness          { return &witness{} }
func (*witness) saw(os.Signal) bool { return true }
func (*witness) collect() os.Signal { return nil }
func (*witness) dismiss() os.Signal { return nil }

// ExitOf says how a process ended.
func ExitOf(state *os.ProcessState) recording.Exit {
	return recording.Exit{Reason: recording.ExitNormal, Status: state.ExitCode()}
}

// imitateDeath does nothing, since an exit status is all that there is to imitate.
func imitateDeath(recording.Exit) {}

func inOurGroup(int) bool { return true }

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}

func makePipe(string) error { return errors.ErrUnsupported }

func tether(*os.Process) (release func())  { return func() {} }
func holdLifeline(string) (release func()) { return func() {} }
func dieWithLifeline(string)               {}
