package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/format/recording"
)

// A scratch folder connects goscope with the helpers that the go command starts.
const (
	planFile   = "plan.json"
	misfitFile = "misfit" // why the recorder did not compile
	programDir = "program"
	testsDir   = "tests"
)

// plan is what helpers need to know.
type plan struct {
	Limits
	Profiling
	Method    inject.Method
	Fallback  string // why Method is not the best one, and what that loses
	GoVersion string
	Imports   string // for a recorder in package main
	Sleeps    bool
	// Toolexec and Exec are the user's own values of the flags that goscope takes over.
	Toolexec, Exec []string
	Dir            string // absolute
	OnePackage     bool
	Probes         inject.Calls
	KeepCallsFrom  time.Duration
}

// build drives the go command for one Run, Test or Build.
type build struct {
	plan
	opts     Options
	folder   recording.Folder
	scratch  string
	tempDir  string        // the go command's, which may be relative to workDir
	workDir  string        // from -C
	flags    goflags.Flags // the command line's, less those that goscope takes over
	envFlags goflags.Flags // from GOFLAGS
	// probeFlags stand in for the user's -gcflags when calls are recorded.
	probeFlags []string
	// pgoFlags name the profile that -pgo=auto would find, for a build in two steps.
	pgoFlags []string
	signals  *relay
}

func newBuild(opts Options, withTests bool) (*build, error) {
	b := &build{opts: opts, flags: opts.Command.Flags.Without("C", "toolexec", "exec")}
	b.workDir, _ = opts.Command.Flags.Lookup("C")
	b.Limits, b.Profiling, b.OnePackage = opts.Limits, opts.Profiling, opts.Command.OnePackage()
	err := b.askToolchain()
	if err != nil {
		return nil, err
	}
	for flag, words := range map[string]*[]string{"toolexec": &b.Toolexec, "exec": &b.Exec} {
		value, _ := b.lookup(flag)
		*words, err = goflags.Split(value)
		if err != nil {
			return nil, fmt.Errorf("-%s: %w", flag, err)
		}
	}
	if slices.Contains(b.Toolexec, HelperCommand) { // it is the setting of GOFLAGS
		b.Toolexec = nil
	}
	if err = b.chooseCalls(withTests); err != nil {
		return nil, err
	}
	return b, b.prepare()
}

// prepare makes the folders, which close removes. A binary that sleeps needs none for a recording.
func (b *build) prepare() (err error) {
	if err := b.preparePerf(); err != nil {
		return err
	}
	if !b.opts.sleeps {
		b.folder, err = recording.NewFolder(b.opts.Dir, label(b.opts.Command))
		if err != nil {
			return err
		}
	}
	b.Dir, b.Sleeps = b.folder.Absolute, b.opts.sleeps
	b.scratch, err = b.makeScratch()
	if err != nil {
		b.folder.RemoveIfEmpty()
		return fmt.Errorf("%w\nSet GOTMPDIR or TMPDIR to a folder that you can write to", err)
	}
	b.signals = newRelay()
	return nil
}

// makeScratch uses the go command's own place: the program runs from there, and GOTMPDIR is where users allow that.
func (b *build) makeScratch() (string, error) {
	parent := b.tempDir
	if !filepath.IsAbs(parent) {
		parent = filepath.Join(b.workDir, parent)
	}
	dir, err := os.MkdirTemp(parent, "goscope")
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func (b *build) close() {
	b.folder.RemoveIfEmpty()
	_ = os.RemoveAll(b.scratch) // at worst, a temporary folder stays
	b.signals.close()
}

func (b *build) askToolchain() error {
	cmd := exec.Command("go", "env", "-json", "GOVERSION", "GOOS", "GOFLAGS", "GOTMPDIR")
	cmd.Dir, cmd.Stderr = b.workDir, b.opts.Stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("there is no go command in PATH\nInstall Go from https://go.dev/dl")
	}
	var env struct{ GOVERSION, GOOS, GOFLAGS, GOTMPDIR string }
	if err := cmp.Or(err, json.Unmarshal(out, &env)); err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	words, err := goflags.Split(env.GOFLAGS)
	if err == nil {
		b.envFlags, _, err = goflags.Leading(words)
	}
	if err != nil {
		return fmt.Errorf("GOFLAGS: %w", err)
	}
	b.GoVersion, b.tempDir = env.GOVERSION, cmp.Or(env.GOTMPDIR, os.TempDir())
	b.use(inject.BestMethod(env.GOVERSION, env.GOOS))
	return nil
}

func (b *build) use(method inject.Method, reason string) {
	b.Method = method
	if method != inject.Full {
		b.Fallback = reason + "; " + method.Loss()
		if b.opts.sleeps {
			b.Fallback = reason + "; " + method.LossAsleep()
		}
		b.opts.Warn(b.Fallback)
	}
}

// fallBack moves on to the next method if the last build failed for the recorder's sake.
func (b *build) fallBack() bool {
	file := filepath.Join(b.scratch, misfitFile)
	reason, err := os.ReadFile(file)
	if err != nil || os.Remove(file) != nil {
		return false
	}
	b.use(b.Method.Fallback(string(reason)), string(reason))
	return true
}

func (b *build) lookup(flag string) (string, bool) {
	return slices.Concat(b.envFlags, b.opts.Command.Flags).Lookup(flag)
}

// goCommand prepares "go verb args", with each of helpers given as the flag
// that makes go call it.
func (b *build) goCommand(verb string, helpers []helperRole, args ...[]string) (*exec.Cmd, error) {
	if err := b.findImports(); err != nil {
		return nil, err
	}
	return b.withHelpers(verb, helpers, args...)
}

func (b *build) withHelpers(verb string, helpers []helperRole, args ...[]string) (*exec.Cmd, error) {
	if err := writeJSON(filepath.Join(b.scratch, planFile), b.plan); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if len(b.Probes.Packages) > 0 && b.Method != inject.Full {
		return nil, errNoCalls
	}
	words := slices.Concat([]string{verb}, b.probeFlags, b.pgoFlags)
	for _, role := range helpers {
		value, err := goflags.Join(self, HelperCommand, string(role), b.scratch)
		if err != nil {
			return nil, err
		}
		words = append(words, role.flag()+"="+value)
	}
	cmd := exec.Command("go", append(words, slices.Concat(args...)...)...)
	cmd.Dir = b.workDir
	return cmd, nil
}

// goList prepares go list -deps. Its flags override those of the build.
func (b *build) goList(flags, packages []string) *exec.Cmd {
	args := slices.Concat([]string{"list", "-deps"}, b.flags.Compilation().Args(), flags, packages)
	cmd := exec.Command("go", args...)
	cmd.Dir = b.workDir
	return cmd
}

// compileSomehow builds the command's packages with the best method that fits.
func (b *build) compileSomehow(verb string, helpers []helperRole) (interrupted int, err error) {
	for {
		cmd, err := b.goCommand(verb, helpers, b.flags.Args(), b.opts.Command.Packages)
		if err == nil {
			cmd.Stdout, cmd.Stderr = b.opts.Stderr, b.opts.Stderr
			if b.Sleeps {
				cmd.Stdout = b.opts.Stdout
			}
			interrupted, err = b.compile(cmd)
		}
		if err == nil || !b.fallBack() {
			return interrupted, err
		}
	}
}

// compile runs a go command that only builds. If a signal stopped it, the
// result is the status to exit with.
func (b *build) compile(cmd *exec.Cmd) (interrupted int, err error) {
	if err := b.signals.start(cmd.Start); err != nil {
		return 0, err
	}
	defer time.AfterFunc(2*time.Second, b.opts.SlowBuild).Stop()
	err = b.signals.wait(cmd, func(sig os.Signal, toGroup bool) {
		if !toGroup && isStopSignal(sig) {
			sendSignal(cmd.Process, sig)
		}
	})
	if b.signals.stopStatus != 0 {
		return b.signals.stopStatus, nil
	}
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		return 0, ErrBuild
	}
	return 0, err
}

func programName(executable string) string {
	return strings.TrimSuffix(filepath.Base(executable), ".exe")
}

// writeJSON replaces a file atomically, for another process to read.
func writeJSON(path string, value any) error {
	return recording.Replace(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
