package cli

import (
	"context"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export/perfetto"
)

var perfettoFormat = exportFormat{
	about: "the traces as one timeline for ui.perfetto.dev. -o is a file.",
	examples: []string{
		"goscope export -format perfetto -o app.pftrace",
		"goscope export -format perfetto -from 2s -to 3s -o both.pftrace api/ db/",
	},
	flags: func() []cli.Flag {
		return []cli.Flag{
			&cli.DurationFlag{Name: "from", Usage: "perfetto: begin at this `time` from the start of the earliest trace, such as 1.5s", HideDefault: true},
			&cli.DurationFlag{Name: "to", Usage: "perfetto: end at this `time` from the start of the earliest trace", HideDefault: true},
			&cli.IntFlag{Name: "max-tracks", Usage: "perfetto: show at most `N` goroutines of a group at a time", Value: perfetto.DefaultMaxTracks},
			keepArgsFlag(),
		}
	},
	write: (*exportRun).perfetto,
}

// browserLimit is about the largest file that surely opens in Perfetto's page,
// which has 2 GB of memory and needs up to four times the file's size.
const browserLimit = 500e6

func (x *exportRun) perfetto(ctx context.Context) error {
	if err := x.checkBinaryTarget("app.pftrace"); err != nil {
		return err
	}
	window, err := windowOf(x.cmd)
	if err != nil {
		return err
	}
	opts := perfetto.Options{From: window.From, To: window.To, MaxTracks: x.cmd.Int("max-tracks")}
	if opts.MaxTracks < 1 {
		return usageErrorf(x.cmd, "-max-tracks must be at least 1")
	}
	sources, err := x.sources(ctx)
	if err != nil {
		return err
	}
	size, err := x.stream(func(w io.Writer) error { return perfetto.Write(ctx, w, sources, opts) })
	if err != nil {
		return err
	}
	x.sayWritten(units.Bytes(size))
	if size > browserLimit {
		x.warn("the file may be too large for a browser; export a part with -from and -to, or open it with 'trace_processor --httpd'")
	}
	return nil
}
