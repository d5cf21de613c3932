package analysis

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// LogCategory counts the log messages of one category, and holds the first few.
type LogCategory struct {
	Category string     `json:"category"`
	Count    int64      `json:"count"`
	First    []LogEntry `json:"first"`
}

// logs counts the logs in a window.
type logs struct {
	window     Window
	top        int
	categories []LogCategory // by NameID
}

// newLogs returns a consumer that keeps the first few of each category.
func newLogs(window Window, few int) *logs { return &logs{window: window, top: few} }

func (a *logs) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.Log)) {
		if !a.window.holds(e.Time, e.Time) {
			continue
		}
		category := slab.Grow(&a.categories, slab.Slot(e.Name))
		category.Count++
		if len(category.First) < a.top {
			category.Category = c.Symbols.Name(e.Name)
			category.First = append(category.First, logOf(c, e))
		}
	}
}

func (a *logs) result() []LogCategory {
	used := slices.DeleteFunc(append([]LogCategory{}, a.categories...), func(c LogCategory) bool { return c.Count == 0 })
	slices.SortStableFunc(used, func(a, b LogCategory) int { return cmp.Compare(b.Count, a.Count) })
	return used
}
