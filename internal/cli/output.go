package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/format/recording"
)

// writeOutput writes what was made from recordings, and is as private as they are.
func (a *app) writeOutput(name string, write func(io.Writer) error) error {
	return a.writeOutputAs(recording.FileMode, name, write)
}

func (a *app) writeOutputAs(mode fs.FileMode, name string, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(a.stdout)
	}
	// The slow part comes first, so that Ctrl-C leaves no draft behind.
	var encoded bytes.Buffer
	if err := write(&encoded); err != nil {
		return err
	}
	return outfile.Write(name, mode, func(w io.Writer) error {
		_, err := encoded.WriteTo(w)
		return err
	})
}

// checkOutput guards against 'profile -o trace.out', an easy slip that would destroy a recording.
func (a *app) checkOutput(name string, inputs ...string) error {
	info, err := os.Stat(name)
	if name == "-" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	const advice = "and the output would overwrite it\nGive the name of a new file"
	if recording.IsTraceFile(name) {
		return fmt.Errorf("%s is an execution trace, %s", name, advice)
	}
	for _, input := range inputs {
		if recording.Includes(input, a.stdin, info) {
			return fmt.Errorf("%s is part of the input, %s", name, advice)
		}
	}
	return nil
}
