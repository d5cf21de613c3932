// Package export is what the writers of other tools' formats share. Each of them is a package below it, whose New
// checks its options and returns a Func. They ask a session for reports and profiles, and package stream for tasks
// and regions. Parquet and Perfetto also follow the goroutines through the events themselves: Parquet adds up each
// one's time by state, and Perfetto counts them by group in a first pass, to lay out its tracks.
package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
)

// Func exports some inputs.
type Func func(ctx context.Context, inputs []string) error

// Job is what all formats treat alike in one export. It must be closed.
type Job struct {
	// Target is -o: a path, a URL, "-" or "".
	Target string
	// KeepArgs and Fallback are those of every Source.
	KeepArgs bool
	Fallback Deploy

	Stdin            io.Reader
	Stdout           io.Writer
	StdoutIsTerminal bool
	Progress         *progress.Line
	// Say and Warn do not write to Stdout, which may be the target.
	Say, Warn func(message string)

	opened  session.Sessions
	leftOut []error
	warning sync.Mutex
}

// Close closes the sources.
func (j *Job) Close() {
	j.opened.Close()
	j.opened = nil
}

// Each gives the recordings to visit one by one, closes them as it goes, and counts those that were left out.
// An error of visit's ends the export.
func (j *Job) Each(ctx context.Context, inputs []string, visit func(*Source) error) (leftOut int, err error) {
	err = j.each(ctx, inputs, visit, j.Close)
	return len(j.leftOut), err
}

// OpenAll is for a format that reads each recording more than once.
func (j *Job) OpenAll(ctx context.Context, inputs []string) (all []*Source, err error) {
	keep := func(s *Source) error {
		s.WarnAll(s.Warnings)
		all = append(all, s)
		return nil
	}
	err = j.each(ctx, inputs, keep, func() {})
	return all, err
}

// LeaveOut treats a recording that is being visited like one that cannot be opened: as a warning, as long as
// another succeeds.
func (j *Job) LeaveOut(s *Source, why error) {
	j.leftOut = append(j.leftOut, fmt.Errorf("%s: %w", s.Name, why))
}

func (j *Job) each(ctx context.Context, inputs []string, visit func(*Source) error, afterSession func()) (err error) {
	found := 0
	for _, name := range inputs {
		for in, err := range session.OpenEach(name, j.Stdin, j.Progress) {
			if err != nil {
				j.leftOut, found = append(j.leftOut, err), found+1
				continue
			}
			j.opened, found = append(j.opened, in), found+len(in.Recordings)
			for _, r := range in.Recordings {
				source := &Source{r, j.KeepArgs, j.Fallback, j.WarnOnce(r.Name + ": ")}
				if err := cmp.Or(visit(source), ctx.Err()); err != nil {
					return err
				}
			}
			afterSession()
		}
	}
	failures := j.leftOut
	if len(failures) == found {
		err, failures = failures[0], failures[1:]
	}
	for _, failure := range failures {
		j.Warn("left out " + plaintext.Cause(failure))
	}
	return err
}

// WarnOnce returns a function that any goroutine may call, and that repeats no warning.
func (j *Job) WarnOnce(prefix string) func(string) {
	warned := map[string]bool{}
	return func(warning string) {
		j.warning.Lock()
		defer j.warning.Unlock()
		if !warned[warning] {
			warned[warning] = true
			j.Warn(prefix + warning)
		}
	}
}

// TargetPath returns "" unless the target is a path.
func (j *Job) TargetPath() string {
	if j.Target == "-" || strings.Contains(j.Target, "://") {
		return ""
	}
	return j.Target
}

// CheckBinaryTarget is for a format that makes one file, which is not text.
func (j *Job) CheckBinaryTarget(format, example string) error {
	switch {
	case j.Target == "-" && j.StdoutIsTerminal:
		return fmt.Errorf("-format %s is binary, and standard output is a terminal; give -o a file such as %s",
			format, example)
	case j.Target != "-" && j.TargetPath() == "":
		return fmt.Errorf("-format %s needs -o, a local file such as %s, or - for standard output", format, example)
	}
	return nil
}

// Stream writes to the target file or to standard output, and returns the number of bytes.
func (j *Job) Stream(write func(io.Writer) error) (size int64, err error) {
	var out outfile.Counter
	counted := func(w io.Writer) error {
		out.W = w
		return write(&out)
	}
	if j.Target == "-" {
		err = outfile.Buffered(j.Stdout, counted)
	} else {
		err = outfile.Write(j.Target, recording.FileMode, counted)
	}
	return out.Bytes, err
}

// SayWritten ends an export.
func (j *Job) SayWritten(what string) {
	target := j.Target
	if target == "-" {
		target = "standard output"
	}
	j.Say("wrote " + what + " to " + target)
}
