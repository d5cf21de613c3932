package main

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

// process is a child whose output goes to a file.
type process struct {
	log       string
	terminate context.CancelFunc
	ended     chan struct{}
	state     *os.ProcessState
}

func start(ctx context.Context, dir, log string, command ...string) (*process, error) {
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
	p := &process{log: log, terminate: terminate, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // it calls even a clean exit an error, once the context has ended
		p.state = cmd.ProcessState
		close(p.ended)
	}()
	return p, nil
}

func (p *process) wait() error {
	<-p.ended
	if !p.state.Success() {
		return p.failure(p.state.String())
	}
	return nil
}

func (p *process) stop() error {
	p.terminate()
	return p.wait()
}

// await polls until a process is ready. The limit allows for a first build.
func (p *process) await(ready func() bool) error {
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

func (p *process) failure(what string) error {
	output, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %s\n%s", filepath.Base(p.log), what, output[max(0, len(output)-2000):])
}

func listensOn(address string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
}

// freeAddresses fills in loopback addresses. It holds each until it has all, so that they differ.
func freeAddresses(addresses ...*string) error {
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

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
