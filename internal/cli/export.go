package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"
)

// exportFormat is one value of -format. Each has a file of its own.
type exportFormat struct {
	about    string
	examples []string
	// flags begin their usage with the formats that take them.
	flags func() []cli.Flag
	write func(*exportRun, context.Context) error
}

var exportFormats = map[string]exportFormat{"perfetto": perfettoFormat, "otlp": otlpFormat, "parquet": parquetFormat, "zip": zipFormat}

// deployFlags name what a manifest does not.
func deployFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "service", Usage: "otlp, parquet: the service's `name`, for recordings that have none"},
		&cli.StringFlag{Name: "service-version", Usage: "otlp, parquet: the deploy's `version`, for recordings that have none"},
		&cli.StringFlag{Name: "host", Usage: "otlp, parquet: the host's `name`, for recordings that have none"},
	}
}

func keepArgsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "keep-args", Usage: "perfetto, zip: include the program's arguments, secrets and all"}
}

func (a *app) exportCommand() *cli.Command {
	names := slices.Sorted(maps.Keys(exportFormats))
	flags := []cli.Flag{
		&cli.StringFlag{Name: "format", Usage: "the `format` to write: " + join(names, ", ")},
		&cli.StringFlag{Name: "o", Usage: "write to `TARGET`, as the format says above; in place of a file, - is standard output"},
	}
	takenBy := map[string][]string{}
	var formats, examples strings.Builder
	for _, name := range names {
		format := exportFormats[name]
		for _, flag := range format.flags() {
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
			for _, flag := range slices.Sorted(maps.Keys(takenBy)) {
				if cmd.IsSet(flag) && !slices.Contains(takenBy[flag], chosen) {
					return usageErrorf(cmd, "-%s belongs to -format %s", flag, join(takenBy[flag], " or "))
				}
			}
			return a.export(ctx, cmd, exportFormats[chosen])
		},
	}
}

func (a *app) export(ctx context.Context, cmd *cli.Command, format exportFormat) error {
	// An interrupted export removes its half-written files. A second signal ends one that waits for its input.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	x := &exportRun{app: a, cmd: cmd, target: cmd.String("o")}
	defer x.close()
	err := format.write(x, ctx)
	if err != nil && ctx.Err() != nil {
		return errors.New("the export was interrupted")
	}
	return err
}
