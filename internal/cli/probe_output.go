package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/render"
)

// probeOutput is where and how the result is written.
type probeOutput struct {
	to       io.Writer
	unused   *os.File // the file of -o, until it is written
	onStderr bool
	json     bool
	top      int
}

// probeOutputOf creates the file of -o at once, so that a bad name costs no measurement.
func (a *app) probeOutputOf(cmd *cli.Command) (*probeOutput, error) {
	out := &probeOutput{to: a.stdout, json: cmd.Bool("json"), top: cmd.Int("top")}
	switch name := cmd.String("o"); {
	case name != "" && name != "-":
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, fmt.Errorf("%w; give -o the name of a new file", err)
		}
		out.to, out.unused = file, file
	case name == "" && !cmd.IsSet("pid"):
		out.to, out.onStderr = a.stderr, true
	}
	return out, nil
}

func (out *probeOutput) discardUnused() {
	if out.unused != nil {
		_, _ = out.unused.Close(), os.Remove(out.unused.Name())
	}
}

func (a *app) showProbes(out *probeOutput, result *probe.Result) (err error) {
	if !out.json || !out.onStderr { // where the JSON goes to standard error, nothing else of ours does
		for _, warning := range result.Warnings {
			a.warn(warning)
		}
	}
	if out.json {
		err = render.Probe{Result: result}.WriteJSON(out.to)
	} else {
		err = render.Probe{Result: result}.WriteText(out.to, terminalOf(out.to), out.top)
	}
	if out.unused != nil {
		err, out.unused = errors.Join(err, out.unused.Close()), nil
	}
	return err
}
