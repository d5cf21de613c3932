package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/export/parquet"
	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/units"
)

var parquetFormat = exportFormat{
	about: "tables for DuckDB, ClickHouse and other SQL engines, in the folder -o;\nrecordings that are already there are skipped",
	examples: []string{
		"goscope export -format parquet -tables no-spans -o fleet recordings",
	},
	flags: func() []cli.Flag {
		return []cli.Flag{
			&cli.StringFlag{Name: "tables", Usage: "parquet: write only these `tables`, or all but those given as no-NAME: " + join(parquet.Tables, ", ")},
			&cli.StringFlag{Name: "service", Usage: "parquet: the service's `name`, for recordings that have none"},
			&cli.StringFlag{Name: "service-version", Usage: "parquet: the deploy's `version`, for recordings that have none"},
			&cli.StringFlag{Name: "host", Usage: "parquet: the host's `name`, for recordings that have none"},
		}
	},
	writeInputs: (*app).exportParquet,
}

func (a *app) exportParquet(ctx context.Context, cmd *cli.Command, inputs []string) error {
	dir := cmd.String("o")
	if dir == "" || dir == "-" || strings.Contains(dir, "://") {
		return usageErrorf(cmd, "-format parquet needs -o, a local folder for the tables")
	}
	tables, err := chosenTables(cmd)
	if err != nil {
		return err
	}
	opts := parquet.Options{Tables: tables, Service: cmd.String("service"), Version: cmd.String("service-version"), Host: cmd.String("host")}
	dataset, err := parquet.Open(dir)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var tally exportTally
	for _, input := range inputs {
		for r, err := range recording.Each(input, a.stdin) {
			written := false
			if err == nil {
				written, err = dataset.Add(ctx, a.parquetSource(r, input), opts)
			}
			_, fatal := errors.AsType[*parquet.OutputError](err)
			switch {
			case ctx.Err() != nil:
				return errors.New("the export was interrupted\nRun it again to go on from here")
			case fatal:
				return err
			case err != nil && r != nil:
				err = fmt.Errorf("%s: %w", r.Name, err)
			}
			tally.add(a, written, err)
		}
	}
	return tally.finish(a)
}

func chosenTables(cmd *cli.Command) ([]parquet.Table, error) {
	if !cmd.IsSet("tables") {
		return parquet.Tables, nil
	}
	var named, refused []parquet.Table
	for word := range strings.SplitSeq(cmd.String("tables"), ",") {
		name, refuses := strings.CutPrefix(strings.TrimSpace(word), "no-")
		switch t := parquet.Table(name); {
		case !slices.Contains(parquet.Tables, t):
			return nil, usageErrorf(cmd, "-tables %q is not one of %s", name, join(parquet.Tables, ", "))
		case !refuses:
			named = append(named, t)
		case t == parquet.Recordings || t == parquet.Stacks:
			return nil, usageErrorf(cmd, "-tables cannot leave out %s, to which the other tables refer", t)
		default:
			refused = append(refused, t)
		}
	}
	if named == nil {
		named = slices.Clone(parquet.Tables)
	}
	return slices.DeleteFunc(named, func(t parquet.Table) bool { return slices.Contains(refused, t) }), nil
}

func (a *app) parquetSource(r *recording.Recording, input string) *parquet.Source {
	return &parquet.Source{
		Source: a.exportSource(r, input),
		Profile: func(t profile.Type) *profile.Profile {
			p, _ := profileFromFiles(r, profileRequest{typ: t}) // the report warns of a damaged file
			return p
		},
		TraceCPU: func(ctx context.Context) (*profile.Profile, error) {
			return a.profileFromTrace(ctx, r, profileRequest{typ: profile.CPU})
		},
	}
}

// exportTally makes each failure a warning, and the first an error if nothing else comes of the export.
type exportTally struct {
	written, present, failed int
	first                    error
}

func (t *exportTally) add(a *app, written bool, err error) {
	// The first failure is held back until it is known not to be all there is.
	if t.failed == 1 && t.written+t.present == 0 {
		a.warn("left out " + causeOf(t.first))
	}
	switch {
	case err != nil:
		if t.first = cmp.Or(t.first, err); t.written+t.present+t.failed > 0 {
			a.warn("left out " + causeOf(err))
		}
		t.failed++
	case written:
		t.written++
	default:
		t.present++
	}
}

func (t *exportTally) finish(a *app) error {
	if t.written+t.present == 0 {
		return t.first
	}
	_, err := fmt.Fprintf(a.stdout, "%s exported, %s already there, %s left out\n", units.Plural(t.written, "recording"), units.Count(t.present), units.Count(t.failed))
	return err
}
