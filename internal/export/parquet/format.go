package parquet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
)

// New returns the export of the named tables, or of all but those given as no-NAME.
func New(job *export.Job, names []string) (export.Func, error) {
	if job.TargetPath() == "" {
		return nil, errors.New("-format parquet needs -o, a local folder for the tables")
	}
	tables, err := chosenTables(names)
	return func(ctx context.Context, inputs []string) error { return addAll(ctx, job, inputs, tables) }, err
}

func chosenTables(words []string) ([]Table, error) {
	var named, refused []Table
	for _, word := range words {
		name, refuses := strings.CutPrefix(word, "no-")
		switch t := Table(name); {
		case !slices.Contains(Tables, t):
			return nil, fmt.Errorf("-tables %q is not one of %s", name, plaintext.Join(Tables, ", "))
		case !refuses:
			named = append(named, t)
		case t == Recordings || t == Stacks:
			return nil, fmt.Errorf("-tables cannot leave out %s, to which the other tables refer", t)
		default:
			refused = append(refused, t)
		}
	}
	if named == nil {
		named = slices.Clone(Tables)
	}
	return slices.DeleteFunc(named, func(t Table) bool { return slices.Contains(refused, t) }), nil
}

func addAll(ctx context.Context, job *export.Job, inputs []string, tables []Table) error {
	dataset, err := Open(job.Target)
	if err != nil {
		return err
	}
	var written, present int
	leftOut, err := job.Each(ctx, inputs, func(s *export.Source) error {
		added, err := dataset.Add(ctx, s, tables)
		switch _, fatal := errors.AsType[*OutputError](err); {
		case fatal:
			return err
		case err != nil:
			job.LeaveOut(s, err)
		case added:
			written++
		default:
			present++
		}
		return nil
	})
	if err == nil {
		job.SayWritten(fmt.Sprintf("%s (%s already there, %s left out)",
			units.Plural(written, "recording"), units.Count(present), units.Count(leftOut)))
	}
	return err
}
