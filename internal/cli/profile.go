package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/render"
	"github.com/goscope/goscope/internal/session"
)

func (a *app) profileCommand() *cli.Command {
	return &cli.Command{
		Name:                      "profile",
		Usage:                     "show one profile by function or line, or write it as a file",
		Metadata:                  flagValues{"type": asStrings(profile.Types)},
		ArgsUsage:                 "[input]",
		DisableSliceFlagSeparator: true,
		Description: `The types are:
  cpu            the CPU samples
  heap, allocs   memory in use, and all that was allocated
  retained       memory in use, by the variables and fields that hold it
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
			&cli.StringFlag{Name: "measure",
				Usage: "show this `value` of a pprof file, such as alloc_objects or contentions"},
			&cli.StringFlag{Name: "event",
				Usage: "show the perf event with this `name`, and not the one that tells CPU time"},
			&cli.StringFlag{Name: "o",
				Usage: "write a pprof `file`, or the folded stacks, instead of a table; - is standard output"},
			&cli.IntFlag{Name: "top", Value: 20, Usage: "list `N` functions"},
			&cli.StringFlag{Name: "sort", Value: "flat", Usage: "rank functions by this `value`: flat or cum"},
			&cli.StringFlag{Name: "focus", Usage: "only the stacks with a function that matches this `regexp`"},
			&cli.StringFlag{Name: "ignore", Usage: "only the stacks with no function that matches this `regexp`"},
			&cli.StringSliceFlag{Name: "label", Usage: "only the samples with this `key=value`; may be repeated"},
			&cli.StringFlag{Name: "peek",
				Usage: "show the callers and callees of the functions that match this `regexp`"},
			&cli.StringFlag{Name: "source", Usage: "show the source of the functions that match this `regexp`"},
			&cli.BoolFlag{Name: "labels", Usage: "show the profile by label"},
			&cli.BoolFlag{Name: "folded", Usage: "print folded stacks, for flame graph tools"},
		}, selectionFlags()...),
		Action: a.profile,
	}
}

// profileType returns "" to leave the type to the input, which may be a single profile.
func (f *flagReader) profileType() profile.Type {
	t := choice(f, "type", profile.Types...)
	if f.IsSet("event") {
		f.refuse(t != "" && t != profile.Perf, "-event goes with -type perf, not %s", t)
		return profile.PerfEvent(f.String("event"))
	}
	if t == "" && f.NArg() == 0 {
		f.keep(needsType(f.Command))
	}
	return t
}

func (f *flagReader) sampleFilter() profile.Filter {
	keep := profile.Filter{Focus: f.functions("focus"), Ignore: f.functions("ignore"), Labels: map[string][]string{}}
	for _, label := range f.StringSlice("label") {
		key, value, ok := strings.Cut(label, "=")
		f.refuse(!ok, "-label takes key=value, not %q", label)
		keep.Labels[key] = append(keep.Labels[key], value)
	}
	return keep
}

func needsType(cmd *cli.Command) error {
	return usageErrorf(cmd, "profile needs -type, one of %s", join(profile.Types, ", "))
}

// functions returns nil for a flag that was not given.
func (f *flagReader) functions(flag string) *regexp.Regexp {
	if !f.IsSet(flag) {
		return nil
	}
	pattern, err := functionPattern(f.String(flag))
	f.refuse(err != nil, "-%s: %v", flag, err)
	return pattern
}

// functionPattern also takes a method's name as tables print it, which is no valid regexp.
func functionPattern(text string) (*regexp.Regexp, error) {
	return regexp.Compile(pointerReceiver.ReplaceAllStringFunc(text, regexp.QuoteMeta))
}

var pointerReceiver = regexp.MustCompile(`\(\*[\pL\pN_]+(\[\.\.\.\])?\)|\[\.\.\.\]`)

func (a *app) profile(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	query := session.ProfileQuery{
		Type: f.profileType(), Selection: f.selection(),
		Measure: cmd.String("measure"), Runtime: cmd.Bool("runtime"), NeedsLines: cmd.IsSet("source"),
	}
	keep, pattern := f.sampleFilter(), cmp.Or(f.functions("peek"), f.functions("source"))
	most, byCum := f.count("top"), choice(f, "sort", "flat", "cum") == "cum"
	f.refuse(several(cmd.IsSet("peek"), cmd.IsSet("source"), cmd.Bool("labels"), cmd.Bool("folded") || cmd.IsSet("o")),
		"give only one of -peek, -source, -labels, and -folded or -o")
	in, err := a.open(f, cmd.String("o"), cmd.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	p, warnings, err := in[0].Profile(ctx, query, keep)
	a.warnAll(warnings)
	terminal := terminalOf(a.stdout)
	switch {
	case errors.Is(err, session.ErrNoType):
		return needsType(cmd)
	case err != nil:
		return err
	case cmd.Bool("folded"):
		return a.writeOutput(cmd.String("o"), p.WriteFolded)
	case cmd.String("o") != "":
		return a.writeOutput(cmd.String("o"), p.WritePprof)
	case cmd.Bool("labels"):
		return render.Labels(a.stdout, p, terminal, most)
	case pattern == nil:
		return render.Profile(a.stdout, p, terminal, most, byCum)
	}
	functions, matches := p.Functions(pattern, most)
	switch {
	case matches == 0:
		return fmt.Errorf("no function in the profile matches %q\nThe table with -sort cum shows their names", pattern)
	case cmd.IsSet("peek"):
		return render.Callers(a.stdout, p, terminal, functions, matches-len(functions), most)
	}
	listings, warnings := in[0].Recordings[0].Source(ctx, p.Type, functions, !cmd.Bool("no-compiler"))
	a.warnAll(warnings)
	return render.Source(a.stdout, p, terminal, listings, matches-len(functions))
}
