package trial

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Process is a child whose output goes to a file.
type Process struct {
	Pid       int
	log       string
	terminate context.CancelFunc
	ended     chan struct{}
	state     *os.ProcessState
}

// Start runs a command in dir, until it is stopped or the context ends.
func Start(ctx context.Context, dir, log string, command ...string) (*Process, error) {
	output, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	ctx, terminate := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Minute // goscope still writes its report
	if err := cmd.Start(); err != nil {
		terminate()
		return nil, err
	}
	p := &Process{Pid: cmd.Process.Pid, log: log, terminate: terminate, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // it calls even a clean exit an error, once the context has ended
		p.state = cmd.ProcessState
		close(p.ended)
	}()
	return p, nil
}

// Wait fails unless the process ends well.
func (p *Process) Wait() error {
	<-p.ended
	if !p.state.Success() {
		return p.failure(p.state.String())
	}
	return nil
}

// Stop sends SIGTERM, and waits.
func (p *Process) Stop() error {
	p.terminate()
	return p.Wait()
}

// Await polls until a process is ready. The limit allows for a first build.
func (p *Process) Await(ready func() bool) error {
	limit := time.After(15 * time.Minute)
	for !ready() {
		select {
		case <-p.ended:
			return p.failure("ended early with " + p.state.String())
		case <-limit:
			return p.failure("did not come up")
		case <-time.After(30 * time.Millisecond):
		}
	}
	return nil
}

func (p *Process) failure(what string) error {
	output, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %s\n%s", filepath.Base(p.log), what, output[max(0, len(output)-2000):])
}

// ListensOn is a test for Await.
func ListensOn(address string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
}

// FreeAddresses fills in loopback addresses. It holds each until it has all, so that they differ.
func FreeAddresses(addresses ...*string) error {
	for _, address := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		*address = listener.Addr().String()
	}
	return nil
}

// PortOf returns the port of host:port.
func PortOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
