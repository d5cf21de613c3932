package annotation

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// LogCategory counts the log messages of one category, and holds the first few.
type LogCategory struct {
	Category string           `json:"category"`
	Count    int64            `json:"count"`
	First    []tasks.LogEntry `json:"first"`
}

// LogConsumer counts the logs in a window.
type LogConsumer struct {
	window     trace.Window
	top        int
	categories []LogCategory // by NameID
}

// NewLogConsumer returns a consumer that keeps the first few of each category.
func NewLogConsumer(window trace.Window, few int) *LogConsumer {
	return &LogConsumer{window: window, top: few}
}

// Consume implements [trace.Consumer].
func (a *LogConsumer) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.Log)) {
		if !a.window.Holds(e.Time, e.Time) {
			continue
		}
		category := slab.Grow(&a.categories, slab.Slot(e.Name))
		category.Count++
		if len(category.First) < a.top {
			category.Category = c.Symbols.Name(e.Name)
			category.First = append(category.First, tasks.LogOf(c, e))
		}
	}
}

// Result returns the categories, the most used first.
func (a *LogConsumer) Result() []LogCategory {
	used := slices.DeleteFunc(append([]LogCategory{}, a.categories...), func(c LogCategory) bool {
		return c.Count == 0
	})
	slices.SortStableFunc(used, func(a, b LogCategory) int { return cmp.Compare(b.Count, a.Count) })
	return used
}
