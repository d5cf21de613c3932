package analysis

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// LogCategory counts the log messages of one category, and holds the first few.
type LogCategory struct {
	Category string     `json:"category"`
	Count    int64      `json:"count"`
	First    []LogEntry `json:"first"`
}

// LogEntry is one call of trace.Log.
type LogEntry struct {
	Time     trace.Time   `json:"time_ns"`
	Task     trace.TaskID `json:"task,omitempty"`
	Category string       `json:"category"`
	Message  string       `json:"message"`
}

type logs struct {
	opts       *Options
	categories []LogCategory // by NameID
}

func (a *logs) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.Log)) {
		if !a.opts.Window.holds(e.Time, e.Time) {
			continue
		}
		category := slab.Grow(&a.categories, slab.Slot(e.Name))
		category.Count++
		if len(category.First) < a.opts.Top {
			category.Category = c.Symbols.Name(e.Name)
			category.First = append(category.First, LogEntry{e.Time, e.Task(), category.Category, plaintext.Clean(string(c.Message(e)))})
		}
	}
}

func (a *logs) result() []LogCategory {
	used := slices.DeleteFunc(append([]LogCategory{}, a.categories...), func(c LogCategory) bool { return c.Count == 0 })
	slices.SortStableFunc(used, func(a, b LogCategory) int { return cmp.Compare(b.Count, a.Count) })
	return used
}
