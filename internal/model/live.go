package model

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/verdict"
)

// Live is one interval of 'goscope top'.
type Live struct {
	Schema  int       `json:"schema"`
	Time    time.Time `json:"time"`
	Service string    `json:"service,omitempty"`
	// Waiting says why there are no figures.
	Waiting string `json:"waiting,omitempty"`
	*LiveFigures
}

// LiveFigures are of the last seconds.
type LiveFigures struct {
	Duration  time.Duration  `json:"duration_ns"`
	Endpoints []LiveEndpoint `json:"endpoints"`
	// States divides the answer's time.
	States map[string]time.Duration `json:"states_ns"`
	GC     LiveGC                   `json:"gc"`
	// Goroutines counts those that are alive.
	Goroutines int64 `json:"goroutines"`
	verdict.Verdict
	Warnings []string `json:"warnings"`
	// Report is what the figures are taken from.
	Report *Report `json:"-"`
}

// LiveEndpoint is the requests, or the tasks, of one name. The percentiles are absent while none has finished.
type LiveEndpoint struct {
	Name      string             `json:"name"`
	PerSecond float64            `json:"per_second"`
	P50       time.Duration      `json:"p50_ns,omitempty"`
	P99       time.Duration      `json:"p99_ns,omitempty"`
	AtLeast   annotation.AtLeast `json:"at_least,omitzero"`
}

// LiveGC is what the garbage collector did.
type LiveGC struct {
	Cycles int64         `json:"cycles"`
	Active time.Duration `json:"active_ns"`
	STW    time.Duration `json:"stw_ns"`
	Heap   uint64        `json:"heap_peak_bytes,omitempty"`
}

// FiguresOf takes a report with a trace.
func FiguresOf(r *Report) *LiveFigures {
	f := &LiveFigures{
		Duration: r.Trace.Duration, Endpoints: []LiveEndpoint{}, States: map[string]time.Duration{},
		GC:      LiveGC{Cycles: r.GC.Cycles, Active: r.GC.Active, STW: r.GC.STW},
		Verdict: r.Verdict, Warnings: r.Warnings, Report: r,
	}
	for _, group := range r.Groups {
		if !group.Runtime {
			f.Goroutines += group.Alive
		}
	}
	if r.GC.Heap != nil {
		f.GC.Heap = r.GC.Heap.Peak
	}
	if r.Answer != nil {
		for _, part := range r.Answer.Parts {
			f.States[part.State] += part.Time
		}
	}
	for _, task := range r.Tasks {
		e := LiveEndpoint{Name: task.Name, PerSecond: task.PerSecond(r.Trace.Duration), AtLeast: task.AtLeast}
		if task.Distribution != nil {
			e.P50, e.P99 = task.P50, task.P99
		}
		if task.IsRequest || r.Answer != nil && r.Answer.Subject == verdict.OfTasks {
			f.Endpoints = append(f.Endpoints, e)
		}
	}
	return f
}
