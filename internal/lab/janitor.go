package lab

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"sync"
	"time"
)

const shell = "/bin/sh"

// janitor is a shell that cleans up when its input ends, as it does however
// goscope ends. It leads a process group, which keeps Ctrl-C away from it.
type janitor struct {
	pid int
	// finish has it clean up now, and waits for that.
	finish func() error
}

func startJanitor(cmd *exec.Cmd) (*janitor, error) {
	joinGroup(cmd, 0)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &janitor{pid: cmd.Process.Pid, finish: sync.OnceValue(func() error {
		_ = input.Close()
		return cmd.Wait()
	})}, nil
}

// group is a process group that does not outlive goscope.
type group struct{ leader *janitor }

func newGroup() (*group, error) {
	// The kernel hangs up on a group with a frozen member when its parent dies.
	cmd := exec.Command(shell, "-c", "trap '' HUP; echo; read _; kill -s KILL 0")
	started, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	leader, err := startJanitor(cmd)
	if err != nil {
		return nil, err
	}
	_, _ = io.CopyN(io.Discard, started, 1) // if the shell has died, joining it fails
	return &group{leader}, nil
}

func (g *group) add(cmd *exec.Cmd) { joinGroup(cmd, g.leader.pid) }

func (g *group) kill() { _ = g.leader.finish() } // the leader dies with the rest

// run runs a command in a group of its own and returns its standard output.
// An error quotes what it printed.
func run(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	g, err := newGroup()
	if err != nil {
		return nil, err
	}
	defer g.kill()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second // a child of its own may hold the pipes open
	g.add(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, g.kill)()
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return stdout.Bytes(), nil
	}
	return nil, Quoting(err, append(stdout.Bytes(), stderr.Bytes()...))
}
