package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/report"
)

func (a *app) profileCommand() *cli.Command {
	return &cli.Command{
		Name:                      "profile",
		Usage:                     "show one profile by function or line, or write it as a file",
		ArgsUsage:                 "[input]",
		DisableSliceFlagSeparator: true,
		Description: `The types are:
  cpu            the CPU samples
  heap, allocs   memory in use, and all that was allocated
  block, mutex   who waits on channels and locks, and who holds the locks
  goroutine      the goroutines at the end; goroutineleak, those that can never wake
  calls          every call that run -calls recorded; -measure calls, running or waiting
  perf           an event that Linux perf sampled, with kernel and C frames
and from an execution trace:
  wall           all time, on and off the CPU
  critical       the critical path, which adds up to the elapsed time
  net            waiting for the network
  sync           waiting on channels, select, locks and condition variables
  syscall        in system calls and C
  sched          waiting for a processor, by what made the goroutine runnable

` + inputHelp + `

Examples:
  goscope profile -type wall -group main.main
  goscope profile -type allocs -source 'main\.parse'
  goscope profile -peek Unmarshal -label route=/cart cpu.pprof
  goscope profile -event page-faults perf.data
  goscope profile -type sync -task checkout -o sync.pprof trace.out`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "type", Usage: "the `type` of profile; a single profile or dump needs none"},
			&cli.StringFlag{Name: "measure", Usage: "show this `value` of a pprof file, such as alloc_objects or contentions"},
			&cli.StringFlag{Name: "event", Usage: "show the perf event with this `name`, and not the one that tells CPU time"},
			&cli.StringFlag{Name: "o", Usage: "write a pprof `file`, or the folded stacks, instead of a table; - is standard output"},
			&cli.IntFlag{Name: "top", Value: 20, Usage: "list `N` functions"},
			&cli.StringFlag{Name: "sort", Value: "flat", Usage: "rank functions by this `value`: flat or cum"},
			&cli.StringFlag{Name: "focus", Usage: "only the stacks with a function that matches this `regexp`"},
			&cli.StringFlag{Name: "ignore", Usage: "only the stacks with no function that matches this `regexp`"},
			&cli.StringSliceFlag{Name: "label", Usage: "only the samples with this `key=value`; may be repeated"},
			&cli.StringFlag{Name: "peek", Usage: "show the callers and callees of the functions that match this `regexp`"},
			&cli.StringFlag{Name: "source", Usage: "show the source of the functions that match this `regexp`"},
			&cli.BoolFlag{Name: "labels", Usage: "show the profile by label"},
			&cli.BoolFlag{Name: "folded", Usage: "print folded stacks, for flame graph tools"},
		}, selectionFlags()...),
		Action: a.profile,
	}
}

// profileRequest is the command line of 'goscope profile'.
type profileRequest struct {
	selection
	typ          profile.Type // "" for that of a single file
	measure      string
	runtime      bool
	keep         profile.Filter
	peek, source *regexp.Regexp
	byCum        bool
}

func profileRequestOf(cmd *cli.Command) (r profileRequest, err error) {
	r.measure, r.runtime = cmd.String("measure"), cmd.Bool("runtime")
	if cmd.IsSet("type") {
		r.typ, err = choice(cmd, "type", profile.Types...)
		if err != nil {
			return r, err
		}
	} else if cmd.NArg() == 0 && !cmd.IsSet("event") {
		return r, needsType(cmd)
	}
	if cmd.IsSet("event") {
		if r.typ != "" && r.typ != profile.Perf {
			return r, usageErrorf(cmd, "-event goes with -type perf, not %s", r.typ)
		}
		r.typ = profile.PerfEvent(cmd.String("event"))
	}
	order, err := choice(cmd, "sort", "flat", "cum")
	r.byCum = order == "cum"
	if err != nil {
		return r, err
	}
	for flag, pattern := range map[string]**regexp.Regexp{"focus": &r.keep.Focus, "ignore": &r.keep.Ignore, "peek": &r.peek, "source": &r.source} {
		if cmd.IsSet(flag) {
			*pattern, err = functionPattern(cmd.String(flag))
			if err != nil {
				return r, usageErrorf(cmd, "-%s: %v", flag, err)
			}
		}
	}
	r.keep.Labels = map[string][]string{}
	for _, label := range cmd.StringSlice("label") {
		key, value, ok := strings.Cut(label, "=")
		if !ok {
			return r, usageErrorf(cmd, "-label takes key=value, not %q", label)
		}
		r.keep.Labels[key] = append(r.keep.Labels[key], value)
	}
	forms := 0
	for _, chosen := range []bool{r.peek != nil, r.source != nil, cmd.Bool("labels"), cmd.Bool("folded") || cmd.IsSet("o")} {
		if chosen {
			forms++
		}
	}
	if forms > 1 {
		return r, usageErrorf(cmd, "give only one of -peek, -source, -labels, and -folded or -o")
	}
	r.selection, err = selectionOf(cmd)
	return r, err
}

func needsType(cmd *cli.Command) error {
	return usageErrorf(cmd, "profile needs -type, one of %s", join(profile.Types, ", "))
}

// functionPattern also takes a method's name as tables print it, which is no valid regexp.
func functionPattern(text string) (*regexp.Regexp, error) {
	return regexp.Compile(pointerReceiver.ReplaceAllStringFunc(text, regexp.QuoteMeta))
}

var pointerReceiver = regexp.MustCompile(`\(\*[\pL\pN_]+(\[\.\.\.\])?\)|\[\.\.\.\]`)

func (a *app) profile(ctx context.Context, cmd *cli.Command) error {
	r, err := profileRequestOf(cmd)
	if err != nil {
		return err
	}
	if err := a.checkOutput(cmd.String("o"), r.input); err != nil {
		return err
	}
	notes := new(compiler.Compiler)
	var merged *profile.Profile
	_, _, err = a.eachRecording(r.input, func(one *recording.Recording) ([]string, error) {
		p, err := a.loadProfile(ctx, one, r)
		switch {
		case err != nil:
			return nil, err
		case merged == nil:
			merged, notes.Source.Built = p, one.Built()
			return p.Warnings, nil
		}
		return p.Warnings, merged.Add(p)
	})
	if errors.Is(err, errNoType) {
		return needsType(cmd)
	} else if err != nil {
		return err
	}
	samples := len(merged.Samples)
	merged.Keep(r.keep)
	if samples > 0 && len(merged.Samples) == 0 {
		return errors.New("no sample passes -focus, -ignore and -label\nWithout them, the table shows the functions, and -labels the labels")
	}
	if cmd.Bool("folded") {
		return a.writeOutput(cmd.String("o"), merged.WriteFolded)
	} else if cmd.String("o") != "" {
		return a.writeOutput(cmd.String("o"), merged.WritePprof)
	}
	return a.showProfile(ctx, cmd, r, merged, notes)
}

func (a *app) showProfile(ctx context.Context, cmd *cli.Command, r profileRequest, p *profile.Profile, notes *compiler.Compiler) error {
	terminal, most := terminalOf(a.stdout), cmd.Int("top")
	pattern := r.peek
	switch {
	case cmd.Bool("labels"):
		return report.WriteLabels(a.stdout, p, terminal, most)
	case r.source != nil:
		pattern = r.source
	case r.peek == nil:
		return report.WriteProfile(a.stdout, p, terminal, most, r.byCum)
	}
	functions, matches := p.Functions(pattern, most)
	if matches == 0 {
		return fmt.Errorf("no function in the profile matches %q\nThe table with -sort cum shows their names", pattern)
	}
	if r.peek != nil {
		return report.WriteCallers(a.stdout, p, terminal, functions, matches-len(functions), most)
	}
	var listings []compiler.Listing
	for _, f := range functions {
		listings = append(listings, notes.List(ctx, p.Type, f, !cmd.Bool("no-compiler")))
	}
	if notes.Failure != nil {
		a.warn(notes.Failure.Error())
	}
	return report.WriteSource(a.stdout, p, terminal, listings, matches-len(functions))
}
