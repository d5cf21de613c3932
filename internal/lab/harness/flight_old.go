//go:build unix && go1.22 && !go1.25

package harness

import "errors"

func flightRecorder() profiler {
	Fatal(errors.New("the flight recorder needs Go 1.25 or later: use a newer toolchain, or the trace profiler"))
	return profiler{}
}
