// Package report renders summaries and profiles as text and JSON. It computes no figure of its own.
package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/verdict"
)

// Schema is the version of the JSON. Fields may be added without a new one.
const Schema = 1

// Report is the summary of one recording, or a list of such reports.
type Report struct {
	Schema    int        `json:"schema"`
	Warnings  []string   `json:"warnings"`
	Recording *Recording `json:"recording,omitempty"`
	verdict.Verdict
	*analysis.Summary // nil without a trace
	*digest.Digest
	Recordings []*Report `json:"recordings,omitempty"`
	// Gap says why findings may have been missed, if they may.
	Gap string `json:"-"`
	// Unseen says why the program's ending leaves some of its work unrecorded, if it does.
	Unseen string `json:"-"`
}

// Recording is what a recording's manifest adds to its files.
type Recording struct {
	Path      string        `json:"path"`
	Service   string        `json:"service,omitempty"`
	GoVersion string        `json:"go_version,omitempty"`
	Trigger   string        `json:"trigger,omitempty"`
	Duration  time.Duration `json:"duration_ns,omitempty"`
	CPUTime   time.Duration `json:"cpu_time_ns,omitempty"`
}

// Shortfall says how much of the recording a partial trace covers.
func (r *Report) Shortfall() string {
	traced, recorded := r.Trace.To, r.Recording.Duration
	if recorded <= traced {
		return "the trace covers only the first " + units.Duration(traced) + ", and its end is missing"
	}
	return "the trace covers only " + units.Duration(traced) + " of the " + units.Duration(recorded) + " recorded"
}

// WriteJSON writes the report as one object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
