// Package request follows one request of a distributed trace through the recordings of the services that it passed.
package request

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/spans"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
)

// Request is the model behind 'report -trace-id' and the viewer's page. docs/reference/json.md documents its fields.
// Points in time are measured from the start of its first span, unless a field says otherwise.
type Request struct {
	Warnings   []string      `json:"-"`
	TraceID    tasks.TraceID `json:"trace_id"`
	Start      time.Time     `json:"start,omitzero"`
	Duration   time.Duration `json:"duration_ns"`
	Incomplete bool          `json:"incomplete"`
	Recordings []*Recording  `json:"recordings"`
	// Spans has each parent before its children, and those in the order of time.
	Spans []*Span `json:"spans"`
	Path  Path    `json:"critical_path"`
}

// Recording is one that holds some of the spans.
type Recording struct {
	Path string `json:"path"`
	// Service is the manifest's, or else Path.
	Service string `json:"service"`
	Host    string `json:"host,omitempty"`
	// Index is its place among all that were searched.
	Index int `json:"index"`
	// Start is when its trace began.
	Start     time.Duration `json:"start_ns"`
	AlignedBy string        `json:"aligned_by"`
	// Shift is how far from its wall clock's time it was put.
	Shift time.Duration `json:"shift_ns,omitempty"`

	spans *spans.Spans
}

// What a recording's place in time may come from.
const (
	ByClock   = "clock"
	ByCalls   = "calls"
	ByNothing = "nothing"
)

// Span is one span, with the figures of its task.
type Span struct {
	ID      string `json:"span_id"`
	Parent  string `json:"parent_span_id,omitempty"`
	Depth   int    `json:"depth"`
	Name    string `json:"name"`
	Service string `json:"service"`
	// Recording is an index into the request's.
	Recording int           `json:"recording"`
	Task      trace.TaskID  `json:"task"`
	Goroutine uint64        `json:"goroutine"`
	Start     time.Duration `json:"start_ns"`
	Duration  time.Duration `json:"duration_ns"`
	// Cut is "start" or "end" if its recording lacks that.
	Cut string `json:"cut,omitempty"`
	// Queued is the time from the arrival of a call until its span began.
	Queued time.Duration    `json:"queued_ns,omitempty"`
	States *tally.Breakdown `json:"states,omitempty"`
	// OnPath is the part of the critical path that is its own, and not a child's.
	OnPath time.Duration `json:"path_ns"`
	// Unrecorded is the part of that in which it waits for another process, and no recording shows why.
	Unrecorded time.Duration `json:"unrecorded_ns,omitempty"`

	task     *spans.Span
	in       *Recording
	parent   *Span
	children []*Span
}

// Path is the critical path across services. States, Services and Parts each add up to the request's duration.
type Path struct {
	States   map[string]time.Duration `json:"states_ns"`
	Services map[string]time.Duration `json:"services_ns"`
	Parts    []Part                   `json:"parts"`
	// Steps are the longest stretches of one span in one state, in the order of time.
	Steps []Step `json:"longest_steps"`
}

// Part is the time of one function in one state, in the spans of one name.
type Part struct {
	Service string `json:"service"`
	Span    string `json:"span"`
	critical.Part
	// Rough marks running time whose function is only a guess, for lack of CPU samples.
	Rough bool `json:"rough,omitempty"`
}

// Step is a stretch of the path. Its place is that of its largest part.
type Step struct {
	Start  time.Duration `json:"start_ns"`
	SpanID string        `json:"span_id"`
	Part
}
