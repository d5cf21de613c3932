package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/goscope/goscope/internal/recording"
)

func (a *app) writeOutput(name string, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(a.stdout)
	}
	var encoded bytes.Buffer
	if err := write(&encoded); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o666)
}

// checkOutput guards against 'profile -o trace.out', an easy slip that would destroy a recording.
func checkOutput(name, input string) error {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	const advice = "and the output would overwrite it\nGive the name of a new file"
	if recording.IsTraceFile(name) {
		return fmt.Errorf("%s is an execution trace, %s", name, advice)
	}
	for _, path := range []string{input, filepath.Join(input, filepath.Base(name))} {
		isRecordings := path == input || recording.IsOwnName(filepath.Base(name))
		if in, err := os.Stat(path); err == nil && isRecordings && os.SameFile(in, info) {
			return fmt.Errorf("%s is part of the input, %s", name, advice)
		}
	}
	return nil
}
