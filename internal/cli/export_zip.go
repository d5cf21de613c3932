package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export/anonymize"
	"github.com/goscope/goscope/internal/export/archive"
)

var zipFormat = exportFormat{
	about: "one file to share, which every command opens. -o is a file.",
	examples: []string{
		"goscope export -format zip -o slow.zip",
		"goscope export -format zip -anonymize -o both.zip before after",
	},
	flags: func() []cli.Flag {
		return []cli.Flag{
			&cli.BoolFlag{Name: "anonymize", Usage: "zip: replace the program's names, paths and messages with aliases"},
			&cli.StringFlag{Name: "names", Usage: "zip: list what the aliases stand for in `FILE`", DefaultText: "NAME.names.tsv beside NAME.zip"},
			keepArgsFlag(),
		}
	},
	write: (*exportRun).zip,
}

func (x *exportRun) zip(ctx context.Context) error {
	if err := x.checkBinaryTarget("slow.zip"); err != nil {
		return err
	}
	list, err := x.listOfNames()
	if err != nil {
		return err
	}
	sources, err := x.sources(ctx)
	if err != nil {
		return err
	}
	files, err := archive.New(sources, func(path string) bool { return isSameFile(path, x.targetFile()) || isSameFile(path, list) })
	if err != nil {
		return err
	}
	size, err := x.stream(func(w io.Writer) error {
		if list == "" {
			return files.Write(ctx, w, nil)
		}
		return anonymize.WithList(list, func(names *anonymize.Names) error { return files.Write(ctx, w, names) })
	})
	if err != nil {
		return err
	}
	x.sayWritten(units.Bytes(size))
	if list != "" {
		x.sayf("%s says what the aliases stand for; keep it to yourself", list)
	}
	return nil
}

// listOfNames returns the file for what the aliases stand for, or "" without -anonymize.
func (x *exportRun) listOfNames() (string, error) {
	list := cmp.Or(x.cmd.String("names"), strings.TrimSuffix(x.target, ".zip")+".names.tsv")
	info, err := os.Lstat(x.target)
	isFile := x.target != "-" && (err != nil || info.Mode().IsRegular() || info.IsDir())
	switch anonymous := x.cmd.Bool("anonymize"); {
	case !anonymous && x.cmd.IsSet("names"):
		return "", usageErrorf(x.cmd, "-names needs -anonymize")
	case !anonymous:
		return "", nil
	case !isFile && x.cmd.String("names") == "":
		return "", usageErrorf(x.cmd, "-anonymize with -o %s needs -names FILE, for the list of what the aliases stand for", x.target)
	case list == "-" || isSamePlace(list, x.target):
		return "", usageErrorf(x.cmd, "-names needs a file of its own, apart from the zip")
	}
	return list, nil
}
