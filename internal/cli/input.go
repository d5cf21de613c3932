package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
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

// selectionOf also checks -top, and that there is at most one input.
func selectionOf(cmd *cli.Command) (s session.Selection, err error) {
	s.Window, err = windowOf(cmd)
	s.Filter = filter.Names{Group: cmd.String("group"), Task: cmd.String("task"), Region: cmd.String("region")}
	if cmd.NArg() > 1 {
		return s, usageErrorf(cmd, "%s takes one input, and got %d: %q", cmd.Name, cmd.NArg(), cmd.Args().Slice())
	}
	return s, cmp.Or(err, checkTop(cmd))
}

func checkTop(cmd *cli.Command) error {
	if cmd.Int("top") < 1 {
		return usageErrorf(cmd, "-top must be at least 1")
	}
	return nil
}

// open opens some inputs, or else the newest recording, unless the output would overwrite one.
func (a *app) open(output string, inputs ...string) (session.Sessions, error) {
	inputs, err := orNewest(inputs)
	if err != nil {
		return nil, err
	}
	if err := a.checkOutput(output, inputs...); err != nil {
		return nil, err
	}
	return session.OpenAll(inputs, a.stdin, a.progress)
}

// requestOf returns the id that -trace-id gives, and the inputs to search, of which there may be any number.
func requestOf(cmd *cli.Command) (id request.ID, inputs []string, err error) {
	id, err = request.ParseID(cmd.String("trace-id"))
	if err != nil {
		return id, nil, usageErrorf(cmd, "-trace-id %v", err)
	}
	for _, input := range cmd.Args().Slice() {
		if !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	return id, inputs, nil
}

func readsStdinTwice(cmd *cli.Command) bool {
	return cmd.Args().Get(0) == recording.Stdin && cmd.Args().Get(1) == recording.Stdin
}

func orNewest(inputs []string) ([]string, error) {
	if len(inputs) > 0 {
		return inputs, nil
	}
	newest, err := recording.Newest()
	return []string{newest}, err
}

func windowOf(cmd *cli.Command) (trace.Window, error) {
	w := trace.Window{From: cmd.Duration("from"), To: cmd.Duration("to")}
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

// several reports whether more than one of some alternatives was chosen.
func several(chosen ...bool) bool {
	return slices.Contains(chosen[slices.Index(chosen, true)+1:], true)
}

func join[T ~string](values []T, separator string) string { return plaintext.Join(values, separator) }
