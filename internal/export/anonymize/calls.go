package anonymize

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/format/recording"
)

// callSums gives each function the aliases that it has in the trace and the profiles.
func (r *Recording) callSums(_ context.Context, w io.Writer, in io.Reader) error {
	sums, err := calls.Parse(in)
	if err != nil {
		return err
	}
	for i := range sums.Functions {
		if f := &sums.Functions[i]; f.Func == calls.OthersName {
			f.File = r.file(f.File)
		} else {
			f.Func, f.File = r.Frame(f.Func, f.File)
		}
	}
	return json.NewEncoder(w).Encode(sums)
}

// keptCalls has no names to replace. It is parsed all the same, lest another file pass under its name.
func (r *Recording) keptCalls(_ context.Context, w io.Writer, in io.Reader) error {
	kept, err := calls.Kept(in)
	if err != nil {
		return err
	}
	data, written := []byte(calls.Header), 0
	for call, err := range kept {
		if err != nil {
			r.warn(fmt.Sprintf("left out %s from call %d on: %v", recording.KeptCallsFile, written+1, err))
			break
		}
		data, written = call.Append(data), written+1
		if len(data) >= 64<<10 {
			if _, err := w.Write(data); err != nil {
				return err
			}
			data = data[:0]
		}
	}
	_, err = w.Write(data)
	return err
}
