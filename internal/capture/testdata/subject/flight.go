//go:build go1.25

package main

import (
	"os"
	"runtime/trace"
)

func init() {
	scenes["flight-recorder"] = func() {
		recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
		must(recorder.Start())
		ownTrace(os.DevNull, func() {})
		mark("flight")
		f, err := os.Create(os.Args[2])
		must(err)
		_, err = recorder.WriteTo(f)
		must(err)
		must(f.Close())
		recorder.Stop()
		mark("last")
	}
}
