package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/perfetto"
	"github.com/goscope/goscope/internal/units"
)

var perfettoFormat = exportFormat{
	about: "the traces as one timeline for ui.perfetto.dev; -o is a file, or -",
	examples: []string{
		"goscope export -format perfetto -o app.pftrace",
		"goscope export -format perfetto -from 2s -to 3s -o both.pftrace api/ db/",
	},
	flags: func() []cli.Flag {
		return []cli.Flag{
			&cli.DurationFlag{Name: "from", Usage: "perfetto: begin at this `time` from the start of the earliest trace, such as 1.5s", HideDefault: true},
			&cli.DurationFlag{Name: "to", Usage: "perfetto: end at this `time` from the start of the earliest trace", HideDefault: true},
			&cli.IntFlag{Name: "max-tracks", Usage: "perfetto: show at most `N` goroutines of a group at a time", Value: perfetto.DefaultMaxTracks},
		}
	},
	write: (*app).exportPerfetto,
}

// browserLimit is about the largest file that surely opens in Perfetto's page,
// which has 2 GB of memory and needs up to four times the file's size.
const browserLimit = 500e6

func (a *app) exportPerfetto(ctx context.Context, cmd *cli.Command, sources []*export.Source) error {
	target := cmd.String("o")
	opts := perfetto.Options{From: cmd.Duration("from"), To: cmd.Duration("to"), MaxTracks: cmd.Int("max-tracks")}
	switch {
	case target == "":
		return usageErrorf(cmd, "-format perfetto needs -o, a file such as app.pftrace, or - for standard output")
	case target == "-" && terminalOf(a.stdout).Width > 0:
		return usageErrorf(cmd, "Perfetto's format is binary, and standard output is a terminal; give -o a file")
	case opts.From < 0:
		return usageErrorf(cmd, "-from must not be negative")
	case cmd.IsSet("to") && opts.To <= opts.From:
		return usageErrorf(cmd, "-to must be later than -from")
	case opts.MaxTracks < 1:
		return usageErrorf(cmd, "-max-tracks must be at least 1")
	}
	var size int64
	err := a.streamOutput(target, func(w io.Writer) (err error) {
		size, err = perfetto.Write(ctx, w, sources, opts)
		return err
	})
	if err == nil && size > browserLimit {
		a.warn(fmt.Sprintf("at %s, the file may be too large for a browser; export a part with -from and -to, or open it with 'trace_processor --httpd'",
			units.Bytes(size)))
	}
	return err
}
