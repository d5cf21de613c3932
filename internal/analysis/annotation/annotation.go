// Package annotation sums up tasks and regions by name, and logs by category.
package annotation

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/stack"
)

// Annotation sums up the tasks, or the regions, of one name. An incomplete one counts in the
// percentiles and the maximum with what it is known to have lasted, and in nothing else.
type Annotation struct {
	Name       string `json:"name"`
	Count      int64  `json:"count"`
	Incomplete int64  `json:"incomplete"`
	*histogram.Distribution
	AtLeast AtLeast `json:"at_least,omitzero"`
	// SoFar is the distribution of the incomplete ones alone.
	SoFar   *histogram.Distribution `json:"-"`
	States  *tally.Breakdown        `json:"states,omitempty"`
	Sites   []Site                  `json:"sites"`
	Slowest []tasks.Instance        `json:"slowest"`
	Tail    *critical.Tail          `json:"tail,omitempty"`
	// Kind is "http" or "grpc" for requests that the program did not mark itself, or KindTest.
	Kind string `json:"kind,omitempty"`
	// Handler is the function that most of a task's requests showed, or a test's own.
	Handler stack.Place `json:"handler,omitzero"`
	// Streams says that most were answered in parts, so that how long they took is no latency.
	Streams bool `json:"streams,omitempty"`
	// Calls are a task's round trips, those with the most time first.
	Calls []Call `json:"calls,omitzero"`
	// Spent divides the mean time of a task along its critical path, by [critical.StackTime.Activity].
	Spent map[string]time.Duration `json:"spent_ns,omitempty"`
	// Critical is how much of the run's length a test sets, without its subtests.
	Critical time.Duration `json:"critical_ns,omitempty"`
	// Parallel says that a test calls t.Parallel, and IsBenchmark that the task is a timed loop.
	Parallel    bool `json:"parallel,omitempty"`
	IsBenchmark bool `json:"benchmark,omitempty"`
	// IsRequest says that most were requests, whoever marked them.
	IsRequest bool `json:"request,omitempty"`
	// IsTask is false for regions.
	IsTask bool `json:"-"`
	// Stretches are the times in which a test was under way.
	Stretches []Stretch `json:"-"`
	// ByStack are the critical paths of an even sample of a task's instances.
	ByStack []critical.StackTime `json:"-"`

	sample *history.Sample
}

// Site is a statement that begins tasks or regions, with its complete ones.
type Site struct {
	stack.Place
	Count int64         `json:"count"`
	Total time.Duration `json:"total_ns"`
	Max   time.Duration `json:"max_ns"`
}

// Noun returns "request", "benchmark", "test", "task" or "region".
func (a *Annotation) Noun() string {
	switch {
	case a.IsRequest:
		return "request"
	case a.IsBenchmark:
		return "benchmark"
	case a.Kind == KindTest:
		return KindTest
	case a.IsTask:
		return "task"
	}
	return "region"
}

// Counted returns the complete instances, or all of them if none is complete.
func (a *Annotation) Counted() int64 {
	if a.Distribution == nil {
		return a.Count
	}
	return a.Count - a.Incomplete
}

// PerSecond returns the rate of those over some time.
func (a *Annotation) PerSecond(over time.Duration) float64 {
	return float64(a.Counted()) / max(over, 1).Seconds()
}
