//go:build unix && go1.25

package harness

import (
	"io"
	"runtime/trace"
)

func flightRecorder() profiler {
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	return profiler{
		name:  "flight",
		out:   newSink(traceMagic),
		start: func(io.Writer) error { return recorder.Start() },
		collect: func(w io.Writer) error {
			_, err := recorder.WriteTo(w)
			return err
		},
	}
}
