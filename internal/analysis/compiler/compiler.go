// Package compiler asks the Go compiler why a value is on the heap, and why a function is not inlined.
package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/stack"
)

// Limits on all of one Compiler's builds, which an empty build cache or a huge package makes slow.
const (
	// Asked is for a user who wants the notes.
	Asked = time.Minute
	// Unasked is for one to whom they are an extra. It is enough when the package's imports are in the build cache.
	Unasked = 3 * time.Second
	// Off compiles nothing, and so gives no notes.
	Off time.Duration = 0
)

// Compiler compiles each package that it is asked about once. It runs none of the code.
type Compiler struct {
	Source source.Finder
	// Failure is why some package could not be compiled.
	Failure error

	packages     map[string]*notes // by the command that compiles them
	limit, spent time.Duration
	progress     *progress.Line
}

// New returns a compiler whose builds may take Asked or Unasked in all, or are Off.
func New(limit time.Duration, line *progress.Line) *Compiler {
	return &Compiler{packages: map[string]*notes{}, limit: limit, progress: line}
}

// find returns nil for a function that gets no notes.
func (c *Compiler) find(frame stack.Frame) *source.Function {
	if c.limit == Off {
		return nil
	}
	return c.Source.Find(frame)
}

// Escapes says why the values at a line are on the heap.
func (c *Compiler) Escapes(ctx context.Context, frame stack.Frame) []string {
	fn := c.find(frame)
	if fn == nil {
		return nil
	}
	return c.notesOf(ctx, frame, fn).escapes[position{filepath.Base(fn.Path), frame.Line}]
}

// Allocations is Escapes for a line that is known to allocate. If it was inlined into
// a caller, the compiler decided there, and not by what the function alone would need.
func (c *Compiler) Allocations(ctx context.Context, frame, inlinedInto stack.Frame) []string {
	fn := c.find(frame)
	if fn == nil {
		return nil
	}
	notes := slices.Clone(c.Escapes(ctx, frame))
	grows := c.notesOf(ctx, frame, fn).grows[position{filepath.Base(fn.Path), frame.Line}]
	if len(notes) == 0 && grows != "" {
		return []string{grows}
	}
	if len(notes) == 0 || !stack.InModule(inlinedInto.Func, inlinedInto.File) {
		return notes
	}
	there := c.Escapes(ctx, inlinedInto)
	for i, note := range notes {
		value, _, _ := strings.Cut(note, escapesText)
		j := slices.IndexFunc(there, func(n string) bool { return strings.HasPrefix(n, value+escapesText) })
		if j >= 0 && there[j] != note {
			notes[i] = fmt.Sprintf("inlined at %s:%d, %s", filepath.Base(inlinedInto.File), inlinedInto.Line, there[j])
		}
	}
	return notes
}

// NotInlined says why a small function cannot be inlined, or "".
func (c *Compiler) NotInlined(ctx context.Context, frame stack.Frame) string {
	const smallLines = 20
	fn := c.find(frame)
	if fn == nil || len(fn.Lines) > smallLines || frame.Func == "main.main" {
		return ""
	}
	return c.notesOf(ctx, frame, fn).notInlined[position{filepath.Base(fn.Path), fn.First}]
}

func (c *Compiler) notesOf(ctx context.Context, frame stack.Frame, fn *source.Function) *notes {
	dir, args := filepath.Dir(fn.Path), []string{"list", "-export", "-buildvcs=false", "-gcflags=-m=2"}
	if strings.HasSuffix(fn.Path, "_test.go") {
		args = append(args, "-test")
	}
	switch {
	case stack.IsFetched(filepath.ToSlash(fn.Path)):
		// A dependency builds only as part of the current module.
		dir, args = ".", append(args, "--", strings.ReplaceAll(stack.Package(frame.Func), "%2e", "."))
	case source.ModuleRoot(dir) == "":
		args = append(args, "./"+filepath.Base(fn.Path))
	}
	key := dir + " " + strings.Join(args, " ")
	if c.packages[key] == nil {
		output, err := c.run(ctx, dir, args)
		c.packages[key] = parseNotes(output, sameFolder(dir, fn.Path))
		if err != nil && dir != "." {
			c.Failure = cmp.Or(c.Failure, fmt.Errorf("no compiler notes for %s: %w", plaintext.Clean(dir), err))
		}
	}
	return c.packages[key]
}

// sameFolder tests whether a file, as the go command names it from dir, lies beside another.
func sameFolder(dir, other string) func(file string) bool {
	own, _ := os.Stat(filepath.Dir(other)) // SameFile takes nil
	known := map[string]bool{}
	return func(file string) bool {
		folder := filepath.Dir(file)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		if _, ok := known[folder]; !ok {
			info, _ := os.Stat(folder)
			known[folder] = os.SameFile(own, info)
		}
		return known[folder]
	}
}

func (c *Compiler) run(ctx context.Context, dir string, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.limit-c.spent)
	defer cancel()
	scratch, err := os.MkdirTemp("", "goscope-compile") // a go command that is killed leaves its own
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	env, err := offline(scratch)
	if err != nil {
		return "", err
	}
	var output strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = dir, env, &output, time.Second
	began := time.Now()
	err = c.progress.While("waiting for the compiler's notes", cmd.Run)
	c.spent += time.Since(began)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", nil // goscope needs no toolchain to read a recording
	case err != nil && ctx.Err() != nil && c.limit < Asked:
		return "", fmt.Errorf("compiling takes over %v; -compiler waits for it", c.limit)
	case err != nil && ctx.Err() != nil:
		return "", errors.New("compiling took over a minute; part of it is cached now, and -no-compiler does without")
	case err != nil:
		lines := strings.Split(strings.TrimSpace(output.String()), "\n")
		why := cmp.Or(lines[len(lines)-1], err.Error())
		return "", fmt.Errorf("it does not compile here (%s)", plaintext.Clean(why))
	}
	return output.String(), nil
}
