package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/anonymize"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/archive"
)

var zipFormat = exportFormat{
	about:    "one file to share, which every command opens; -o is a file, or - for standard output",
	examples: []string{"goscope export -format zip -anonymize -o slow.zip"},
	flags: func() []cli.Flag {
		return []cli.Flag{
			&cli.BoolFlag{Name: "anonymize", Usage: "zip: replace the program's names, paths and messages with aliases"},
			&cli.StringFlag{Name: "names", Usage: "zip: list what the aliases stand for in `FILE`", DefaultText: "NAME.names.tsv beside NAME.zip"},
		}
	},
	write: (*app).exportZip,
}

func (a *app) exportZip(ctx context.Context, cmd *cli.Command, sources []*export.Source) error {
	target, anonymous := cmd.String("o"), cmd.Bool("anonymize")
	list := cmp.Or(cmd.String("names"), strings.TrimSuffix(target, ".zip")+".names.tsv")
	switch {
	case target == "":
		return usageErrorf(cmd, "-format zip needs -o FILE, or -o - for standard output")
	case cmd.IsSet("names") && !anonymous:
		return usageErrorf(cmd, "-names needs -anonymize")
	case anonymous && target == "-" && cmd.String("names") == "":
		return usageErrorf(cmd, "-anonymize with -o - needs -names FILE, for the list of what the aliases stand for")
	case anonymous && (list == "-" || isSamePlace(list, target)):
		return usageErrorf(cmd, "-names needs a file of its own, apart from the zip")
	}
	files, err := archive.New(sources)
	if err != nil {
		return err
	}
	if !anonymous {
		return a.streamOutput(target, func(w io.Writer) error { return files.Write(ctx, w, nil) })
	}
	err = a.streamOutput(target, func(w io.Writer) error {
		return anonymize.WithList(list, func(names *anonymize.Names) error { return files.Write(ctx, w, names) })
	})
	if err == nil {
		fmt.Fprintf(a.stderr, "goscope: %s says what the aliases stand for; keep it to yourself\n", list)
	}
	return err
}

// isSamePlace also holds for two names of a file that does not exist yet.
func isSamePlace(a, b string) bool {
	same := func(a, b string) bool {
		infoA, errA := os.Stat(a)
		infoB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b))
}
