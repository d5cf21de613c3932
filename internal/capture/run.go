package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/inject"
)

// Run builds a program and records it, or records a binary that has the recorder already.
//
// The go command only builds: go run would hide the program's exit status and
// take its signals, so its -exec helper hands the executable over instead.
func Run(opts Options) (Result, error) {
	if name := opts.Command.Packages[0]; isBinary(name, opts.Command) {
		return runDeployed(opts, name)
	}
	b, err := newBuild(opts, false)
	if err != nil {
		return Result{}, err
	}
	defer b.close()

	helpers := []helperRole{roleToolexec, roleHandOver}
	if interrupted, err := b.compileSomehow("run", helpers); err != nil || interrupted != 0 {
		return Result{Status: interrupted}, err
	}
	built, err := os.ReadDir(filepath.Join(b.scratch, programDir))
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, nil // as after -n
	}
	if err != nil {
		return Result{}, err
	}
	executable := filepath.Join(b.scratch, programDir, built[0].Name())
	return b.run(executable, executable)
}

// runDeployed records a binary that 'goscope build' made, from its start.
func runDeployed(opts Options, executable string) (Result, error) {
	if flags := opts.Command.Flags.Args(); len(flags) > 0 {
		return Result{}, fmt.Errorf("%s is built already, so %s means nothing\n"+
			"The program's own flags go after its name", executable, flags[0])
	}
	if len(opts.Calls.Patterns) > 0 {
		return Result{}, errors.New("-calls has to compile the program\nGive its package, and not a binary")
	}
	b := &build{opts: opts, tempDir: cmp.Or(os.Getenv("GOTMPDIR"), os.TempDir())}
	b.Limits, b.Profiling = opts.Limits, opts.Profiling
	method, err := methodIn(executable)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", executable, err)
	}
	b.use(method, "the binary was built without the full recorder")
	if err := b.prepare(); err != nil {
		return Result{}, err
	}
	defer b.close()
	if !strings.ContainsAny(executable, `/\`) {
		executable = "." + string(filepath.Separator) + executable // and not one in PATH
	}
	return b.run(executable, filepath.Join(b.scratch, programDir))
}

func methodIn(executable string) (inject.Method, error) {
	file, err := os.Open(executable)
	if err != nil {
		return inject.None, err
	}
	defer file.Close()
	method, err := inject.ReadMark(file)
	if err == nil && method == inject.None {
		err = errors.New("it has no recorder in it\nGive the program's package, as in 'goscope run ./cmd/server', " +
			"or build it with 'goscope build' in place of 'go build'")
	}
	return method, err
}

// isBinary tells a file from a package. A bare name may be both, as after 'go build', and a package then wins.
func isBinary(name string, c goflags.Command) bool {
	_, elsewhere := c.Flags.Lookup("C")
	info, err := os.Stat(name)
	if elsewhere || err != nil || !info.Mode().IsRegular() || strings.HasSuffix(name, ".go") {
		return false
	}
	return strings.ContainsAny(name, `/\`) || exec.Command("go", "list", name).Run() != nil
}

func (b *build) run(executable, orderBase string) (Result, error) {
	opts := b.opts
	p := program{
		plan: b.plan, Streams: opts.Streams,
		executable: executable, orderBase: orderBase, args: opts.Command.Rest, workDir: b.workDir,
		service: programName(executable), dir: b.Dir, progress: opts.Progress,
	}
	outcome, err := p.record(b.signals)
	if err != nil {
		return Result{}, err
	}
	if outcome.Trouble != "" {
		opts.Warn(outcome.Trouble)
	}
	return Result{
		Status: outcome.status(), Dir: b.folder.Path, HasData: outcome.HasData, Warnings: outcome.Warnings,
	}, nil
}

// handOver keeps the executable that go run is about to remove.
func handOver(scratch, executable string) error {
	dir := filepath.Join(scratch, programDir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	kept := filepath.Join(dir, filepath.Base(executable))
	if os.Link(executable, kept) == nil {
		return nil
	}
	data, err := os.ReadFile(executable)
	if err != nil {
		return err
	}
	return os.WriteFile(kept, data, 0o700)
}
