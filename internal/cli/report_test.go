package cli

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/compiler"
)

func TestReportWaitsLongOnlyForNotesThatWereAskedFor(t *testing.T) {
	for flags, want := range map[string]time.Duration{
		"":                          compiler.Unasked,
		"-json":                     compiler.Unasked,
		"-show all":                 compiler.Unasked,
		"-compiler":                 compiler.Asked,
		"-json -compiler":           compiler.Asked,
		"-show memory":              compiler.Asked,
		"-show all,cpu":             compiler.Asked,
		"-show gc":                  0,
		"-group worker -compiler":   0,
		"-show memory -no-compiler": 0,
	} {
		got := time.Duration(-1)
		cmd := new(app).reportCommand()
		cmd.Action = func(_ context.Context, cmd *cli.Command) error {
			f := &flagReader{Command: cmd}
			got = f.reportQuery().NotesWithin
			return f.err
		}
		if err := cmd.Run(t.Context(), strings.Fields("report "+flags)); err != nil || got != want {
			t.Errorf("report %s: waits %v, %v; want %v", flags, got, err, want)
		}
	}
}
