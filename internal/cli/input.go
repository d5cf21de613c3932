package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

const inputHelp = `The input is a recording, a folder of recordings, a zip of either, or a single
file: an execution trace, a pprof profile, a goroutine dump or metrics, gzipped or
not; - is standard input. Without one, goscope takes the newest recording in .goscope.`

// selectionFlags are those of every command that analyses a trace.
func selectionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "from", Usage: "begin at this `time` from the start of the trace, such as 1.5s", HideDefault: true},
		&cli.DurationFlag{Name: "to", Usage: "end at this `time` from the start of the trace", HideDefault: true},
		&cli.StringFlag{Name: "group", Usage: "only the goroutine group with this `name`, or else those that contain it"},
		&cli.StringFlag{Name: "task", Usage: "only the tasks with this `name`, or else those that contain it"},
		&cli.StringFlag{Name: "region", Usage: "only the regions with this `name`, or else those that contain it"},
		&cli.BoolFlag{Name: "runtime", Usage: "include the goroutines of the runtime and the recorder"},
		&cli.BoolFlag{Name: "no-compiler", Usage: "do not compile your packages for notes on escapes and inlining"},
	}
}

type selection struct {
	input  string
	window analysis.Window
	filter analysis.Filter
}

func selectionOf(cmd *cli.Command) (s selection, err error) {
	s.window, err = windowOf(cmd)
	s.filter = analysis.Filter{Group: cmd.String("group"), Task: cmd.String("task"), Region: cmd.String("region")}
	switch {
	case cmd.NArg() > 1:
		return s, usageErrorf(cmd, "%s takes one input, and got %d: %q", cmd.Name, cmd.NArg(), cmd.Args().Slice())
	case err != nil:
	case cmd.Int("top") < 1:
		return s, usageErrorf(cmd, "-top must be at least 1")
	case cmd.NArg() == 1:
		s.input = cmd.Args().First()
	default:
		s.input, err = recording.Newest()
	}
	return s, err
}

func orNewest(inputs []string) ([]string, error) {
	if len(inputs) > 0 {
		return inputs, nil
	}
	newest, err := recording.Newest()
	return []string{newest}, err
}

func windowOf(cmd *cli.Command) (analysis.Window, error) {
	w := analysis.Window{From: cmd.Duration("from"), To: cmd.Duration("to")}
	switch {
	case w.From < 0:
		return w, usageErrorf(cmd, "-from must not be negative")
	case cmd.IsSet("to") && w.To <= w.From:
		return w, usageErrorf(cmd, "-to must be later than -from")
	}
	return w, nil
}

// choices checks a flag's comma-separated values against those allowed.
func choices[T ~string](cmd *cli.Command, flag string, allowed ...T) ([]T, error) {
	var chosen []T
	for value := range strings.SplitSeq(cmd.String(flag), ",") {
		value := T(strings.TrimSpace(value))
		if !slices.Contains(allowed, value) {
			return nil, usageErrorf(cmd, "-%s %q is not one of %s", flag, value, join(allowed, ", "))
		}
		if !slices.Contains(chosen, value) {
			chosen = append(chosen, value)
		}
	}
	return chosen, nil
}

// choice is choices for a flag that takes one value.
func choice[T ~string](cmd *cli.Command, flag string, allowed ...T) (T, error) {
	chosen, err := choices(cmd, flag, allowed...)
	if err != nil {
		return "", err
	}
	if len(chosen) > 1 {
		return "", usageErrorf(cmd, "-%s takes one value", flag)
	}
	return chosen[0], nil
}

func join[T ~string](values []T, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = string(v)
	}
	return strings.Join(texts, separator)
}

// eachRecording runs an analysis on every recording of an input, and prints and
// returns the warnings. One that fails is a warning, as long as another succeeds.
func (a *app) eachRecording(input string, analyse func(*recording.Recording) ([]string, error)) (many bool, warnings []string, err error) {
	in, err := recording.Open(input, a.stdin)
	if err != nil {
		return false, nil, err
	}
	defer in.Close()
	many = len(in.Recordings) > 1
	var failures []error
	for _, r := range in.Recordings {
		found, err := analyse(r)
		found = slices.Concat(r.Warnings, found)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.Name, err))
			if many && !isNoMatch(err) {
				found = append(found, "left out: "+causeOf(err))
			}
		}
		for _, warning := range found {
			if many {
				warning = r.Name + ": " + warning
			}
			a.warn(warning)
			warnings = append(warnings, warning)
		}
	}
	if len(failures) == len(in.Recordings) {
		return many, nil, failures[0]
	}
	return many, warnings, nil
}

func isNoMatch(err error) bool {
	_, ok := errors.AsType[*analysis.NoMatchError](err)
	return ok
}

// causeOf leaves out an error's advice.
func causeOf(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}

// readTrace opens a recording's trace for an analysis, and shows its progress.
func readTrace[T any](a *app, r *recording.Recording, analyse func(trace.Source, trace.Options) (*T, error)) (*T, error) {
	file, err := r.OpenTrace()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	progress, done := a.readProgress(file.Size())
	defer done()
	return analyse(file, r.TraceOptions(progress))
}

// needsTrace reports whether the selection is one that only a trace can serve.
func (s selection) needsTrace() bool {
	return s.window != (analysis.Window{}) || s.filter != (analysis.Filter{})
}
