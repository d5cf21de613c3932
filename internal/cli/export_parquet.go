package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/parquet"
)

var parquetFormat = exportFormat{
	about: "tables for DuckDB, ClickHouse and other SQL engines. -o is a folder,\nand recordings that are already there are skipped.",
	examples: []string{
		"goscope export -format parquet -tables no-spans -o fleet recordings",
		"goscope export -format parquet -service shop -o fleet trace.out",
	},
	flags: func() []cli.Flag {
		return append([]cli.Flag{&listFlag{
			Name: "tables", Usage: "parquet: write only these `tables`, or all but those given as no-NAME: " + join(parquet.Tables, ", "),
		}}, deployFlags()...)
	},
	write: (*exportRun).parquet,
}

func (x *exportRun) parquet(ctx context.Context) error {
	if x.targetFile() == "" {
		return usageErrorf(x.cmd, "-format parquet needs -o, a local folder for the tables")
	}
	tables, err := chosenTables(x.cmd)
	if err != nil {
		return err
	}
	dataset, err := parquet.Open(x.target)
	if err != nil {
		return err
	}
	var written, present int
	err = x.visitSources(ctx, false, func(s *export.Source) error {
		added, err := dataset.Add(ctx, s, tables)
		switch _, fatal := errors.AsType[*parquet.OutputError](err); {
		case fatal:
			return err
		case err != nil:
			x.leftOut = append(x.leftOut, fmt.Errorf("%s: %w", s.Name, err))
		case added:
			written++
		default:
			present++
		}
		return nil
	})
	if err == nil {
		x.sayWritten(fmt.Sprintf("%s (%s already there, %s left out)", units.Plural(written, "recording"), units.Count(present), units.Count(len(x.leftOut))))
	}
	return err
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
