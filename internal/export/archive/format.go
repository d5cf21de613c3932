package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/anonymize"
)

// New returns the export of the recordings as they are.
func New(job *export.Job) (export.Func, error) {
	return func(ctx context.Context, inputs []string) error {
		return run(ctx, job, inputs, "", func(w io.Writer, all folders) error {
			return all.write(ctx, w, plainName, folder.copy)
		})
	}, job.CheckBinaryTarget("zip", "slow.zip")
}

// NewAnonymous returns the export with aliases. It lists what they stand for in a file, by default beside the zip.
func NewAnonymous(job *export.Job, list string) (export.Func, error) {
	if err := job.CheckBinaryTarget("zip", "slow.zip"); err != nil {
		return nil, err
	}
	info, err := os.Lstat(job.Target)
	isFile := job.Target != "-" && (err != nil || info.Mode().IsRegular() || info.IsDir())
	if !isFile && list == "" {
		return nil, fmt.Errorf("-anonymize with -o %s needs -names FILE, for the list of what the aliases stand for",
			job.Target)
	}
	list = cmp.Or(list, strings.TrimSuffix(job.Target, ".zip")+".names.tsv")
	if list == "-" || outfile.SamePlace(list, job.Target) {
		return nil, errors.New("-names needs a file of its own, apart from the zip")
	}
	return func(ctx context.Context, inputs []string) error {
		err := run(ctx, job, inputs, list, func(w io.Writer, all folders) error {
			return anonymize.WithList(list, func(names *anonymize.Names) error {
				return all.write(ctx, w, names.Text, anonymizer{names}.copy)
			})
		})
		if err == nil {
			job.Say(list + " says what the aliases stand for; keep it to yourself")
		}
		return err
	}, nil
}

// run keeps the zip and the list of names out of the zip, since they may be written among a recording's files.
func run(
	ctx context.Context, job *export.Job, inputs []string, list string, write func(io.Writer, folders) error,
) error {
	sources, err := job.OpenAll(ctx, inputs)
	if err != nil {
		return err
	}
	all, err := listFiles(sources, func(path string) bool {
		return outfile.SameFile(path, job.TargetPath()) || outfile.SameFile(path, list)
	})
	if err != nil {
		return err
	}
	size, err := job.Stream(func(w io.Writer) error { return write(w, all) })
	if err == nil {
		job.SayWritten(units.Bytes(size))
	}
	return err
}
