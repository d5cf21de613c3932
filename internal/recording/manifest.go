// Package recording knows the folder format of a recording, and opens any input.
package recording

import "time"

// Format is the version of the folder format that this release writes, and
// the highest that it reads.
const Format = 1

// The names of a recording's files.
const (
	ManifestFile = "manifest.json"
	TraceFile    = "trace.out"
)

// DefaultRoot is the folder that holds recordings made without -o.
const DefaultRoot = ".goscope"

// Manifest describes a recording. What is not known is absent.
type Manifest struct {
	Format     int       `json:"format"`
	Service    string    `json:"service,omitempty"`
	Command    []string  `json:"command,omitempty"`
	GoVersion  string    `json:"go_version,omitempty"`
	GOMAXPROCS int       `json:"gomaxprocs,omitempty"`
	Rates      Rates     `json:"rates,omitzero"`
	Start      time.Time `json:"start,omitzero"`
	End        time.Time `json:"end,omitzero"`
	// CPUTime is the user and system time of the process.
	CPUTime time.Duration `json:"cpu_time_ns,omitempty"`
	// TraceFlushed says that the trace holds every event up to the end of the
	// recording, which the trace itself cannot tell.
	TraceFlushed bool `json:"trace_flushed"`
	// Warnings say what the recorder could not record; reports repeat them.
	Warnings []string `json:"warnings,omitempty"`
}

// Rates are the sampling rates of the profilers that were on.
type Rates struct {
	CPUHz int `json:"cpu_hz,omitempty"`
}
