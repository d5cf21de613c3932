//go:build unix

package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestGates holds recordings of real programs to the gates.
func TestGates(t *testing.T) {
	cache := place{}.run(t, "go", "env", "GOCACHE")
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/gates.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await},
	})
}

// exits is 'exits STATUS COMMAND ARGS...'.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// await is 'await FILE'. It puts the file's text in $AWAITED, once there is some.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); ts.ReadFile(args[0]) == ""; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s stays empty", args[0])
		}
	}
	ts.Setenv("AWAITED", ts.ReadFile(args[0]))
}
