// Package probetest builds and starts a program whose calls are known.
package probetest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

// Build compiles testdata/target with some more environment and build flags.
func Build(t testing.TB, env []string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "target")
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-o", path}, flags...)...)
	cmd.Dir, cmd.Env = testenv.Root("internal", "capture", "probe", "testdata", "target"), append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// Target is the program, run with the argument "wait".
type Target struct {
	*exec.Cmd
	t      testing.TB
	input  io.WriteCloser
	output *bufio.Scanner
}

// Start runs a command that is or starts the program, and waits until it is ready.
func Start(t testing.TB, cmd *exec.Cmd) *Target {
	t.Helper()
	// Pipes of our own outlive a Wait for cmd.
	stdin, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	output, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = stdin.Close(), stdout.Close()
	t.Cleanup(func() { _, _, _, _ = input.Close(), cmd.Process.Kill(), cmd.Wait(), output.Close() })
	target := &Target{cmd, t, input, bufio.NewScanner(output)}
	target.expect("ready")
	return target
}

// Work has the program make its calls once.
func (p *Target) Work() {
	p.t.Helper()
	if _, err := io.WriteString(p.input, "\n"); err != nil {
		p.t.Fatal(err)
	}
	p.expect("done")
}

// Quit has the program exit with status 7.
func (p *Target) Quit() { _ = p.input.Close() }

func (p *Target) expect(line string) {
	p.t.Helper()
	p.output.Scan()
	if p.output.Text() != line {
		p.t.Fatalf("the program printed %q, want %q", p.output.Text(), line)
	}
}
