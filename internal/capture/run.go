package capture

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Run builds a program and records it.
//
// The go command only builds: go run would hide the program's exit status and
// take its signals, so its -exec helper hands the executable over instead.
func Run(opts Options) (Result, error) {
	b, err := newBuild(opts, false)
	if err != nil {
		return Result{}, err
	}
	defer b.close()

	for {
		cmd, err := b.goCommand("run", []helperRole{roleToolexec, roleHandOver}, b.flags.Args(), opts.Command.Packages)
		if err != nil {
			return Result{}, err
		}
		cmd.Stdout, cmd.Stderr = opts.Stderr, opts.Stderr
		interrupted, err := b.compile(cmd)
		if err != nil && b.fallBack() {
			continue
		}
		if err != nil || interrupted != 0 {
			return Result{Status: interrupted}, err
		}
		break
	}

	built, err := os.ReadDir(filepath.Join(b.scratch, programDir))
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, nil // as after -n
	}
	if err != nil {
		return Result{}, err
	}
	executable := filepath.Join(b.scratch, programDir, built[0].Name())
	p := program{
		plan: b.plan, Streams: opts.Streams,
		executable: executable, args: opts.Command.Rest, workDir: b.workDir,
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
