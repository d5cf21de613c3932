// Package model is the report as plain data. JSON prints it as it is, and text, the viewer and the exports show its
// figures. docs/reference/json.md describes each field.
//
// A name that ends in _ns holds nanoseconds. A list is never nil, and what was not measured is absent.
package model

import (
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/verdict"
)

// Schema is the version of the JSON. Fields may be added without a new one.
const Schema = 1

// Report is about one recording.
type Report struct {
	Schema int `json:"schema"`
	// Warnings are sentences that are safe to print.
	Warnings  []string  `json:"warnings"`
	Recording Recording `json:"recording"`
	verdict.Verdict
	// Summary is nil without an execution trace that can be read.
	*analysis.Summary
	// Digest is there for every recording. In a window, it has nothing from profiles or metrics.
	*digest.Digest
	// Damaged has the warnings about files that could not be read.
	Damaged []string `json:"-"`
	// Gap says why findings may have been missed, if they may.
	Gap string `json:"-"`
	// Unseen says why the program's ending leaves some of its work unrecorded, if it does.
	Unseen string `json:"-"`
}

// Recording is a recording's path, and what its manifest says, if it has one.
type Recording struct {
	Path string `json:"path"`
	// Service is the program's name, or for tests the package.
	Service   string `json:"service,omitempty"`
	GoVersion string `json:"go_version,omitempty"`
	// Trigger is why a flight recorder wrote it.
	Trigger string `json:"trigger,omitempty"`
	// Duration and CPUTime are those of the whole recording and the whole process, whatever the window.
	Duration time.Duration `json:"duration_ns,omitempty"`
	CPUTime  time.Duration `json:"cpu_time_ns,omitempty"`
	// Benchmarks are the results of a test binary.
	Benchmarks []recording.BenchmarkRun `json:"benchmarks,omitempty"`
	// Exit is how the program ended.
	Exit   recording.Exit `json:"-"`
	IsTest bool           `json:"-"`
}

// Reports are those of an input, which may hold several recordings.
type Reports struct {
	Schema int `json:"schema"`
	// Warnings are those of all. Among several recordings, each begins with the name of its own.
	Warnings []string `json:"warnings"`
	// Recordings leaves out those that cannot be read, or in which nothing matches the selection. Gap then says so.
	Recordings []*Report `json:"recordings"`
	Gap        string    `json:"-"`
	// Single says that the input is one recording.
	Single bool `json:"-"`
}

// Printed returns what the JSON has: the report of a single recording stands alone.
func (r *Reports) Printed() any {
	if r.Single {
		return r.Recordings[0]
	}
	return r
}

// Shortfall says how much of the recording a partial trace covers.
func (r *Report) Shortfall() string {
	traced, recorded := r.Trace.To, r.Recording.Duration
	if recorded <= traced {
		return "the trace covers only the first " + units.Duration(traced) + ", and its end is missing"
	}
	return "the trace covers only " + units.Duration(traced) + " of the " + units.Duration(recorded) + " recorded"
}
