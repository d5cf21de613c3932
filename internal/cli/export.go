package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/report"
)

// exportFormat is one value of -format. Each has a file of its own.
type exportFormat struct {
	about    string
	examples []string
	flags    func() []cli.Flag // may be nil
	// write finds its target in -o, which may be unset.
	write func(a *app, ctx context.Context, cmd *cli.Command, sources []*export.Source) error
	// writeInputs replaces write in a format that takes more inputs than can be open at once.
	writeInputs func(a *app, ctx context.Context, cmd *cli.Command, inputs []string) error
}

var exportFormats = map[string]exportFormat{"perfetto": perfettoFormat, "otlp": otlpFormat, "parquet": parquetFormat, "zip": zipFormat}

func (f exportFormat) ownFlags() []cli.Flag {
	if f.flags == nil {
		return nil
	}
	return f.flags()
}

func (a *app) exportCommand() *cli.Command {
	names := slices.Sorted(maps.Keys(exportFormats))
	flags := []cli.Flag{
		&cli.StringFlag{Name: "format", Usage: "the `format` to write: " + join(names, ", ")},
		&cli.StringFlag{Name: "o", Usage: "write to `TARGET`, which the format explains"},
	}
	var formats, examples strings.Builder
	for _, name := range names {
		format := exportFormats[name]
		flags = append(flags, format.ownFlags()...)
		fmt.Fprintf(&formats, "  %-9s %s\n", name, strings.ReplaceAll(format.about, "\n", "\n"+strings.Repeat(" ", 12)))
		for _, example := range format.examples {
			examples.WriteString("\n  " + example)
		}
	}
	return &cli.Command{
		Name:        "export",
		Usage:       "write recordings for other tools, or to share",
		ArgsUsage:   "[input...]",
		Description: "The formats are:\n" + formats.String() + "\n" + inputHelp + "\n\nExamples:" + examples.String(),
		Flags:       flags,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if !cmd.IsSet("format") {
				return usageErrorf(cmd, "export needs -format, one of %s", join(names, ", "))
			}
			chosen, err := choice(cmd, "format", names...)
			if err != nil {
				return err
			}
			for _, name := range names {
				for _, flag := range exportFormats[name].ownFlags() {
					if flag := flag.Names()[0]; name != chosen && cmd.IsSet(flag) {
						return usageErrorf(cmd, "-%s belongs to -format %s", flag, name)
					}
				}
			}
			return a.export(ctx, cmd, exportFormats[chosen])
		},
	}
}

func (a *app) export(ctx context.Context, cmd *cli.Command, format exportFormat) error {
	inputs := cmd.Args().Slice()
	if len(inputs) == 0 {
		newest, err := recording.Newest()
		if err != nil {
			return err
		}
		inputs = []string{newest}
	}
	if format.writeInputs != nil {
		return format.writeInputs(a, ctx, cmd, inputs)
	}
	var sources []*export.Source
	for _, name := range inputs {
		if err := checkOutput(cmd.String("o"), name); err != nil {
			return err
		}
		in, err := recording.Open(name, a.stdin)
		if err != nil {
			return err
		}
		defer in.Close()
		for _, r := range in.Recordings {
			sources = append(sources, a.exportSource(r, name))
		}
	}
	// An interrupted export removes its half-written files.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := format.write(a, ctx, cmd, sources)
	if err != nil && ctx.Err() != nil {
		return errors.New("the export was interrupted")
	}
	return err
}

func (a *app) exportSource(r *recording.Recording, input string) *export.Source {
	s := &export.Source{Recording: r, ShowProgress: a.readProgress, Warn: func(warning string) { a.warn(r.Name + ": " + warning) }}
	s.Report = func(ctx context.Context) (*report.Report, error) {
		one, warnings, err := a.reportOn(ctx, r, selection{input: input}, false, defaultAnalysis())
		if err == nil {
			one.Warnings = slices.Concat(r.Warnings, warnings)
		}
		return one, err
	}
	return s
}

// streamOutput writes to the file that -o names, or with - to standard output.
func (a *app) streamOutput(name string, write func(io.Writer) error) error {
	if name == "-" {
		return export.Buffered(a.stdout, write)
	}
	return export.WriteFile(name, write)
}
