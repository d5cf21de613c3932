package capture

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/goscope/goscope/internal/capture/inject"
)

// HelperCommand is the first argument when the go command calls goscope back.
const HelperCommand = "-build-helper"

type helperRole string

const (
	roleToolexec helperRole = "toolexec"
	roleHandOver helperRole = "hand-over"
	roleRunTest  helperRole = "run-test"
	// roleAlone is roleToolexec with no scratch folder. Users have it in their builds, so its name must stay.
	roleAlone helperRole = "sleeping"
)

// flag is the go command's flag that takes a helper in this role.
func (r helperRole) flag() string {
	if r == roleToolexec {
		return "-toolexec"
	}
	return "-exec"
}

// Helper does one job for the go command, and returns the status to exit with.
// Its args follow HelperCommand: a role, the scratch folder and a command line.
func Helper(args []string, streams Streams) (int, error) {
	if len(args) < 3 {
		return 0, errors.New(HelperCommand + " is for goscope's own use")
	}
	if helperRole(args[0]) == roleAlone {
		return runToolAlone(args[1:], streams)
	}
	role, scratch, argv := helperRole(args[0]), args[1], args[2:]
	var p plan
	if err := readJSON(filepath.Join(scratch, planFile), &p); err != nil {
		return 0, err
	}
	switch role {
	case roleToolexec:
		status, err := runTool(p, argv, streams)
		return status, noteMisfit(scratch, err)
	case roleHandOver:
		return 0, handOver(scratch, argv[0])
	case roleRunTest:
		outcome, err := runTest(scratch, p, argv, streams)
		if err == nil {
			imitateDeath(outcome.Exit)
		}
		return outcome.status(), err
	default:
		return 0, fmt.Errorf("unknown helper %q", role)
	}
}

func runTool(p plan, argv []string, streams Streams) (int, error) {
	toolexec := inject.Toolexec{
		Method: p.Method, Calls: p.Probes, Sleeps: p.Sleeps, Wrapper: p.Toolexec, Imports: p.Imports,
		ImportPath: os.Getenv("TOOLEXEC_IMPORTPATH"), GOOS: os.Getenv("GOOS"),
		Stdin: streams.Stdin, Stdout: streams.Stdout, Stderr: streams.Stderr,
	}
	err := toolexec.Run(argv[0], argv[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// noteMisfit tells goscope to try another method.
func noteMisfit(scratch string, err error) error {
	misfit, ok := errors.AsType[*inject.MisfitError](err)
	if !ok {
		return err
	}
	if err := os.WriteFile(filepath.Join(scratch, misfitFile), []byte(misfit.Error()), 0o600); err != nil {
		return err
	}
	// This must fail, or go would cache the package as if it had the recorder.
	return errors.New("building again in another way")
}
