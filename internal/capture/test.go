package capture

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/format/recording"
)

// lifelineFile, in the scratch folder, is locked for as long as goscope lives.
const lifelineFile = "lifeline"

// testRun is one test binary's entry in the scratch folder. Its helper writes
// it when it starts, and again when it is done.
type testRun struct {
	HelperPID int
	Package   string
	Done      bool
	Outcome   outcome
}

// Test runs go test, and records each test binary.
func Test(opts Options) (Result, error) {
	b, err := newBuild(opts, true)
	if err != nil {
		return Result{}, err
	}
	defer b.close()
	if interrupted, err := b.settleMethod(); err != nil || interrupted != 0 {
		return Result{Status: interrupted}, err
	}
	if err := os.Mkdir(filepath.Join(b.scratch, testsDir), 0o700); err != nil {
		return Result{}, err
	}

	var uncached []string
	if _, given := b.lookup("count"); !given {
		uncached = []string{"-count=1"}
	}
	cmd, err := b.goCommand("test", []helperRole{roleToolexec, roleRunTest}, uncached, opts.Command.Packages,
		b.flags.Args(), opts.Command.Rest)
	if err != nil {
		return Result{}, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = opts.Stdin, opts.Stdout, opts.Stderr
	defer holdLifeline(filepath.Join(b.scratch, lifelineFile))()
	if err := b.signals.start(cmd.Start); err != nil {
		return Result{}, err
	}
	release := tether(cmd.Process)
	err = b.signals.during(func() error {
		err := cmd.Wait()
		release()
		// A signal can end go before the helpers have finished their recordings.
		for len(b.runningHelpers()) > 0 {
			time.Sleep(pollInterval)
		}
		return err
	}, func(sig os.Signal, toGroup bool) {
		if toGroup {
			return
		}
		if isStopSignal(sig) {
			sendSignal(cmd.Process, os.Interrupt) // go starts no more tests, and waits for the rest
		}
		for _, pid := range b.runningHelpers() {
			if helper, err := os.FindProcess(pid); err == nil {
				sendSignal(helper, sig)
			}
		}
	})
	return b.testResult(err)
}

// settleMethod compiles the changed packages ahead of go test, which cannot be
// repeated after a misfit because it will have printed results by then.
func (b *build) settleMethod() (interrupted int, err error) {
	if _, dryRun := b.lookup("n"); dryRun {
		return 0, nil
	}
	var plugin []string
	if b.testsImportPlugin() {
		plugin = []string{"plugin"}
	}
	for b.Method == inject.Full || b.Method == inject.Portable {
		packages := append(b.Method.Packages(), plugin...)
		cmd, err := b.goCommand("build", []helperRole{roleToolexec}, b.flags.Compilation().Args(), packages)
		if err == nil {
			interrupted, err = b.compile(cmd)
		}
		if !errors.Is(err, ErrBuild) {
			return interrupted, err
		}
		if !b.fallBack() {
			break // go test will meet the same error, and show it
		}
	}
	return 0, nil
}

func (b *build) testRuns() []testRun {
	dir := filepath.Join(b.scratch, testsDir)
	entries, _ := os.ReadDir(dir) // an unreadable folder has no runs to tell of
	var runs []testRun
	for _, entry := range entries {
		var run testRun
		if filepath.Ext(entry.Name()) == ".json" && readJSON(filepath.Join(dir, entry.Name()), &run) == nil {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b testRun) int { return strings.Compare(a.Package, b.Package) })
	return runs
}

func (b *build) runningHelpers() []int {
	var pids []int
	for _, run := range b.testRuns() {
		if !run.Done && isRunning(run.HelperPID) {
			pids = append(pids, run.HelperPID)
		}
	}
	return pids
}

// testResult sums up the test binaries, given how go test ended.
func (b *build) testResult(goErr error) (Result, error) {
	var result Result
	testFailed := false
	for _, run := range b.testRuns() {
		result.Dir = b.folder.Path
		result.HasData = result.HasData || run.Outcome.HasData
		testFailed = testFailed || !run.Done || run.Outcome.status() != 0
		if run.Outcome.Trouble != "" {
			b.opts.Warn(run.Package + ": " + run.Outcome.Trouble)
		}
		if run.Outcome.Exit.Reason == recording.ExitDuration {
			b.opts.Warn(run.Package + ": -duration ended the tests before they had finished, whatever go test says " +
				"of them")
		}
		for _, warning := range run.Outcome.Warnings {
			result.Warnings = append(result.Warnings, run.Package+": "+warning)
		}
	}
	exit, exited := errors.AsType[*exec.ExitError](goErr)
	switch {
	case !exited:
		return result, goErr
	case b.signals.stopStatus != 0:
		result.Status = b.signals.stopStatus
	case testFailed || !exit.Exited():
		result.Status = ExitOf(exit.ProcessState).Status
	default:
		return result, ErrBuild
	}
	return result, nil
}

// runTest records one test binary for go test, and returns how it ended.
func runTest(scratch string, p plan, argv []string, streams Streams) (outcome, error) {
	signals := newRelay()
	defer signals.close()
	go dieWithLifeline(filepath.Join(scratch, lifelineFile))

	run := testRun{HelperPID: os.Getpid(), Package: programName(argv[0])}
	if info, err := buildinfo.ReadFile(argv[0]); err == nil && info.Path != "" {
		run.Package = info.Path
	}
	run.Package = strings.TrimSuffix(run.Package, ".test")
	dir := p.Dir
	var err error
	if !p.OnePackage {
		dir, err = recording.CreateNamed(p.Dir, run.Package)
		if err != nil {
			return outcome{}, err
		}
	}
	entry := filepath.Join(scratch, testsDir, fmt.Sprintf("%d-%d.json", run.HelperPID, time.Now().UnixNano()))
	if err := writeJSON(entry, run); err != nil {
		return outcome{}, err
	}

	test := program{
		plan: p, Streams: streams, executable: argv[0], orderBase: argv[0], args: argv[1:],
		service: run.Package, dir: dir,
		progress: progress.On(io.Discard), // standard error is go test's
	}
	run.Outcome, err = test.record(signals)
	if err != nil {
		return outcome{}, errors.Join(err, os.Remove(entry))
	}
	run.Done = true
	// On a full disk this can fail, which is no reason to fail the tests.
	_ = writeJSON(entry, run)
	return run.Outcome, nil
}
