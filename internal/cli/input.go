package cli

import (
	"cmp"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

const inputHelp = `The input is a recording, a folder of recordings, a debug bundle, a zip or tar of
any of those, or a single file: an execution trace, a pprof profile, a goroutine dump
or metrics, gzipped or not; - is standard input. Without one, goscope takes the newest
recording in .goscope.`

// selectionFlags are those of every command that analyses a trace.
func selectionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "from", HideDefault: true,
			Usage: "begin at this `time` from the start of the trace, such as 1.5s"},
		&cli.DurationFlag{Name: "to", Usage: "end at this `time` from the start of the trace", HideDefault: true},
		&cli.StringFlag{Name: "group",
			Usage: "only the goroutine group with this `name`, or else those that contain it"},
		&cli.StringFlag{Name: "task", Usage: "only the tasks with this `name`, or else those that contain it"},
		&cli.StringFlag{Name: "region", Usage: "only the regions with this `name`, or else those that contain it"},
		&cli.BoolFlag{Name: "runtime", Usage: "include the goroutines of the runtime and the recorder"},
		&cli.BoolFlag{Name: "no-compiler", Usage: "do not compile your packages for notes on escapes and inlining"},
	}
}

func (f *flagReader) refuseSeveralInputs() {
	f.refuse(f.NArg() > 1, "%s takes one input, and got %d: %q", f.Name, f.NArg(), f.Args().Slice())
}

func (f *flagReader) selection() session.Selection {
	f.refuseSeveralInputs()
	names := filter.Names{Group: f.String("group"), Task: f.String("task"), Region: f.String("region")}
	return session.Selection{Window: f.window(), Filter: names}
}

// open opens some inputs, or else the newest recording, unless the flags have a mistake or the output would
// overwrite an input.
func (a *app) open(f *flagReader, output string, inputs ...string) (session.Sessions, error) {
	inputs, err := orNewest(inputs)
	if err := cmp.Or(f.err, err, a.checkOutput(output, inputs...)); err != nil {
		return nil, err
	}
	return session.OpenAll(inputs, a.stdin, a.progress)
}

// request returns the id that -trace-id gives, and the inputs to search, of which there may be any number.
func (f *flagReader) request() (id request.ID, inputs []string) {
	id, err := request.ParseID(f.String("trace-id"))
	f.refuse(err != nil, "-trace-id %v", err)
	return id, uniq.Append(nil, f.Args().Slice()...)
}

func readsStdinTwice(cmd *cli.Command) bool {
	return cmd.Args().Get(0) == recording.Stdin && cmd.Args().Get(1) == recording.Stdin
}

func orNewest(inputs []string) ([]string, error) {
	if len(inputs) > 0 {
		return inputs, nil
	}
	newest, err := recording.Newest()
	return []string{newest}, err
}

func (f *flagReader) window() trace.Window {
	w := trace.Window{From: f.Duration("from"), To: f.Duration("to")}
	f.refuse(w.From < 0, "-from must not be negative")
	f.refuse(f.IsSet("to") && w.To <= w.From, "-to must be later than -from")
	return w
}
