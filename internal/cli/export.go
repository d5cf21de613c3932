package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/archive"
	"github.com/goscope/goscope/internal/export/otlp"
	"github.com/goscope/goscope/internal/export/otlp/wire"
	"github.com/goscope/goscope/internal/export/parquet"
	"github.com/goscope/goscope/internal/export/perfetto"
	"github.com/goscope/goscope/internal/format/recording"
)

// exportFormat is one value of -format.
type exportFormat struct {
	about    string
	examples []string
	// flags begin their usage with the formats that take them.
	flags []cli.Flag
	// start hands the flags to the format's package. Any error is one of usage.
	start func(*flagReader, *export.Job) (export.Func, error)
}

func exportFormats() map[string]exportFormat {
	return map[string]exportFormat{
		"otlp": {
			about: `OpenTelemetry: tasks and regions as spans, runtime metrics, and profiles
(experimental in OTLP). -o is a server's URL, or a file for JSON lines.
Without it, the OTEL_EXPORTER_OTLP_* variables say where to send.`,
			examples: []string{
				"goscope export -format otlp -o http://localhost:4318",
				"goscope export -format otlp -signals traces -o spans.jsonl",
			},
			flags: append([]cli.Flag{&listFlag{
				Name: "signals", Value: join(wire.Signals, ","),
				Usage: "otlp: the `list` of what to export; profiles are experimental",
			}}, deployFlags()...),
			start: func(f *flagReader, job *export.Job) (export.Func, error) {
				return otlp.New(job, choices(f, "signals", wire.Signals...), os.Getenv)
			},
		},
		"parquet": {
			about: "tables for DuckDB, ClickHouse and other SQL engines. -o is a folder,\n" +
				"and recordings that are already there are skipped.",
			examples: []string{
				"goscope export -format parquet -tables no-spans -o fleet recordings",
				"goscope export -format parquet -service shop -o fleet trace.out",
			},
			flags: append([]cli.Flag{&listFlag{
				Name: "tables",
				Usage: "parquet: write only these `tables`, or all but those given as no-NAME: " +
					join(parquet.Tables, ", "),
			}}, deployFlags()...),
			start: func(f *flagReader, job *export.Job) (export.Func, error) {
				return parquet.New(job, commaList(f.Command, "tables"))
			},
		},
		"perfetto": {
			about: "the traces as one timeline for ui.perfetto.dev. -o is a file.",
			examples: []string{
				"goscope export -format perfetto -o app.pftrace",
				"goscope export -format perfetto -from 2s -to 3s -o both.pftrace api/ db/",
			},
			flags: []cli.Flag{
				&cli.DurationFlag{Name: "from", HideDefault: true,
					Usage: "perfetto: begin at this `time` from the start of the earliest trace, such as 1.5s"},
				&cli.DurationFlag{Name: "to", HideDefault: true,
					Usage: "perfetto: end at this `time` from the start of the earliest trace"},
				&cli.IntFlag{Name: "max-tracks", Value: perfetto.DefaultMaxTracks,
					Usage: "perfetto: show at most `N` goroutines of a group at a time"},
				keepArgsFlag(),
			},
			start: func(f *flagReader, job *export.Job) (export.Func, error) {
				w := f.window()
				return perfetto.New(job, perfetto.Options{From: w.From, To: w.To, MaxTracks: f.count("max-tracks")})
			},
		},
		"zip": {
			about: "one file to share, which every command opens. -o is a file.",
			examples: []string{
				"goscope export -format zip -o slow.zip",
				"goscope export -format zip -anonymize -o both.zip before after",
			},
			flags: []cli.Flag{
				&cli.BoolFlag{Name: "anonymize",
					Usage: "zip: replace the program's names, paths and messages with aliases"},
				&cli.StringFlag{Name: "names", DefaultText: "NAME.names.tsv beside NAME.zip",
					Usage: "zip: list what the aliases stand for in `FILE`"},
				keepArgsFlag(),
			},
			start: func(f *flagReader, job *export.Job) (export.Func, error) {
				if f.Bool("anonymize") {
					return archive.NewAnonymous(job, f.String("names"))
				}
				f.refuse(f.IsSet("names"), "-names needs -anonymize")
				return archive.New(job)
			},
		},
	}
}

// deployFlags name what a manifest does not.
func deployFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "service", Usage: "otlp, parquet: the service's `name`, for recordings that have none"},
		&cli.StringFlag{Name: "service-version",
			Usage: "otlp, parquet: the deploy's `version`, for recordings that have none"},
		&cli.StringFlag{Name: "host", Usage: "otlp, parquet: the host's `name`, for recordings that have none"},
	}
}

func keepArgsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "keep-args", Usage: "perfetto, zip: include the program's arguments, secrets and all"}
}

func (a *app) exportCommand() *cli.Command {
	all := exportFormats()
	names := slices.Sorted(maps.Keys(all))
	flags := []cli.Flag{
		&cli.StringFlag{Name: "format", Usage: "the `format` to write: " + join(names, ", ")},
		&cli.StringFlag{Name: "o",
			Usage: "write to `TARGET`, as the format says above; in place of a file, - is standard output"},
	}
	takenBy := map[string][]string{}
	var formats, examples strings.Builder
	for _, name := range names {
		format := all[name]
		for _, flag := range format.flags {
			word := flag.Names()[0]
			takenBy[word] = append(takenBy[word], name)
			if len(takenBy[word]) == 1 {
				flags = append(flags, flag)
			}
		}
		fmt.Fprintf(&formats, "  %-9s %s\n", name, strings.ReplaceAll(format.about, "\n", "\n"+strings.Repeat(" ", 12)))
		for _, example := range format.examples {
			examples.WriteString("\n  " + example)
		}
	}
	return &cli.Command{
		Name:        "export",
		Usage:       "write recordings for other tools, or to share",
		Metadata:    flagValues{"format": names},
		ArgsUsage:   "[input...]",
		Description: "The formats are:\n" + formats.String() + "\n" + inputHelp + "\n\nExamples:" + examples.String(),
		Flags:       flags,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			f := &flagReader{Command: cmd}
			f.refuse(!f.IsSet("format"), "export needs -format, one of %s", join(names, ", "))
			chosen := choice(f, "format", names...)
			for _, flag := range slices.Sorted(maps.Keys(takenBy)) {
				f.refuse(f.IsSet(flag) && !slices.Contains(takenBy[flag], chosen),
					"-%s belongs to -format %s", flag, join(takenBy[flag], " or "))
			}
			if f.err != nil {
				return f.err
			}
			return a.export(ctx, cmd, all[chosen])
		},
	}
}

func (a *app) export(ctx context.Context, cmd *cli.Command, format exportFormat) error {
	f := &flagReader{Command: cmd}
	job := &export.Job{
		Target: f.text("o"), KeepArgs: f.Bool("keep-args"),
		Fallback: export.Deploy{
			Service: f.String("service"), Version: f.String("service-version"), Host: f.String("host"),
		},
		Stdin: a.stdin, Stdout: a.stdout, StdoutIsTerminal: terminalOf(a.stdout).Width > 0, Progress: a.progress,
		Say: func(message string) { a.sayf("%s", message) }, Warn: a.warn,
	}
	defer job.Close()
	write, err := format.start(f, job)
	switch {
	case f.err != nil:
		return f.err
	case err != nil && strings.Contains(err.Error(), "\n"): // it has advice of its own
		return &exitError{exitUsage, err}
	case err != nil:
		return usageErrorf(cmd, "%v", err)
	}
	inputs, err := a.exportInputs(cmd, job.TargetPath())
	if err != nil {
		return err
	}
	// An interrupted export removes its half-written files. A second signal ends one that waits for its input.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	err = write(ctx, inputs)
	if err != nil && ctx.Err() != nil {
		return errors.New("the export was interrupted")
	}
	return err
}

// exportInputs fails for a name that does not exist: a typo must not pass for a damaged recording.
func (a *app) exportInputs(cmd *cli.Command, output string) ([]string, error) {
	names, err := orNewest(cmd.Args().Slice())
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, err := os.Stat(name); name != recording.Stdin && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
	}
	return names, cmp.Or(a.checkOutput(output, names...), a.checkOutput(cmd.String("names"), names...))
}
