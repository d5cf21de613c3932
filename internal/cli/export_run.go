package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
)

// exportRun is one run of the command: its inputs and its target, which all formats treat alike.
type exportRun struct {
	*app
	cmd    *cli.Command
	target string // -o, which may be unset

	opened  session.Sessions
	leftOut []error
	warning sync.Mutex
}

func (x *exportRun) close() {
	x.opened.Close()
	x.opened = nil
}

// inputs fails for a name that does not exist: a typo must not pass for a damaged recording.
func (x *exportRun) inputs() ([]string, error) {
	names, err := orNewest(x.cmd.Args().Slice())
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, err := os.Stat(name); name != recording.Stdin && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
	}
	return names, cmp.Or(x.checkOutput(x.targetFile(), names...), x.checkOutput(x.cmd.String("names"), names...))
}

// visitSources gives each recording to visit, whose error ends the export. One that cannot be opened, or that visit
// adds to leftOut, is a warning as long as another succeeds. Unless keepOpen is set, a source is closed after its visit.
func (x *exportRun) visitSources(ctx context.Context, keepOpen bool, visit func(*export.Source) error) error {
	inputs, err := x.inputs()
	if err != nil {
		return err
	}
	found := 0
	for _, name := range inputs {
		for in, err := range session.OpenEach(name, x.stdin, x.progress) {
			if err != nil {
				x.leftOut, found = append(x.leftOut, err), found+1
				continue
			}
			x.opened, found = append(x.opened, in), found+len(in.Recordings)
			for _, r := range in.Recordings {
				if err := cmp.Or(visit(x.source(r)), ctx.Err()); err != nil {
					return err
				}
			}
			if !keepOpen {
				x.close()
			}
		}
	}
	failures := x.leftOut
	if len(failures) == found {
		err, failures = failures[0], failures[1:]
	}
	for _, failure := range failures {
		x.warn("left out " + plaintext.Cause(failure))
	}
	return err
}

// sources opens all the recordings at once, for a format that reads each of them more than once.
func (x *exportRun) sources(ctx context.Context) (all []*export.Source, err error) {
	err = x.visitSources(ctx, true, func(s *export.Source) error {
		for _, warning := range s.Warnings {
			s.Warn(warning)
		}
		all = append(all, s)
		return nil
	})
	return all, err
}

func (x *exportRun) source(r *session.Recording) *export.Source {
	return &export.Source{
		Recording: r, KeepArgs: x.cmd.Bool("keep-args"),
		Warn:     x.warnOnce(r.Name + ": "),
		Fallback: export.Deploy{Service: x.cmd.String("service"), Version: x.cmd.String("service-version"), Host: x.cmd.String("host")},
	}
}

// warnOnce returns a function that any goroutine may call, and that repeats no warning.
func (x *exportRun) warnOnce(prefix string) func(string) {
	warned := map[string]bool{}
	return func(warning string) {
		x.warning.Lock()
		defer x.warning.Unlock()
		if !warned[warning] {
			warned[warning] = true
			x.warn(prefix + warning)
		}
	}
}

// targetFile returns "" unless the target is a path.
func (x *exportRun) targetFile() string {
	if x.target == "-" || strings.Contains(x.target, "://") {
		return ""
	}
	return x.target
}

// checkBinaryTarget is for a format that makes one file, which is not text.
func (x *exportRun) checkBinaryTarget(example string) error {
	switch format := x.cmd.String("format"); {
	case x.target == "-" && terminalOf(x.stdout).Width > 0:
		return usageErrorf(x.cmd, "-format %s is binary, and standard output is a terminal; give -o a file such as %s", format, example)
	case x.target != "-" && x.targetFile() == "":
		return usageErrorf(x.cmd, "-format %s needs -o, a local file such as %s, or - for standard output", format, example)
	}
	return nil
}

// stream writes to the target file or to standard output, and returns the number of bytes.
func (x *exportRun) stream(write func(io.Writer) error) (int64, error) {
	var out export.CountingWriter
	counted := func(w io.Writer) error {
		out.W = w
		return write(&out)
	}
	var err error
	if x.target == "-" {
		err = export.Buffered(x.stdout, counted)
	} else {
		err = export.WriteFile(x.target, recording.FileMode, counted)
	}
	return out.Bytes, err
}

// sayWritten ends an export. It goes to standard error, since standard output may be the target.
func (x *exportRun) sayWritten(what string) {
	target := x.target
	if target == "-" {
		target = "standard output"
	}
	x.sayf("wrote %s to %s", what, target)
}
