// This file is laid over a program's main package, to start the recorder that a variable names.
package main

import (
	"os"
	"runtime/trace"
	"time"

	"github.com/goscope/goscope/record"
)

func init() {
	opts := record.Options{Dir: os.Getenv("RECORDINGS")}
	switch os.Getenv("RECORDER") {
	case "continuous":
		record.StartContinuous(opts)
	case "flight":
		record.StartFlight(record.FlightOptions{Options: opts})
	case "bare-flight":
		config := trace.FlightRecorderConfig{MinAge: 10 * time.Second, MaxBytes: 32e6}
		if err := trace.NewFlightRecorder(config).Start(); err != nil {
			panic(err)
		}
	}
}
