package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// GaugeSteps is the most steps that a gauge divides its window into.
const GaugeSteps = 4096

// Gauge is a count over time, such as that of running goroutines. Like a series
// it doubles its steps as the trace goes on, but a change costs no search.
type Gauge struct {
	window Window
	level  int64
	since  trace.Time
	edge   trace.Time // where the last step ends
	shift  uint
	// areas holds the integral of the level from the window's start to the end of each whole step.
	areas []int64
	area  int64
}

func newGauge(window Window) *Gauge {
	return &Gauge{window: window, since: window.From, edge: window.From + 1<<10, shift: 10, areas: []int64{0}}
}

// add changes the level.
func (g *Gauge) add(now trace.Time, change int64) {
	now = g.window.clamp(now)
	if now >= g.edge {
		g.reach(now)
	}
	g.area += g.level * int64(now-g.since)
	g.level, g.since = g.level+change, now
}

func (g *Gauge) reach(now trace.Time) {
	for now >= g.edge {
		g.area += g.level * int64(g.edge-g.since)
		g.areas, g.since = append(g.areas, g.area), g.edge
		if len(g.areas) > GaugeSteps {
			for i := range GaugeSteps/2 + 1 {
				g.areas[i] = g.areas[2*i]
			}
			g.areas = g.areas[:GaugeSteps/2+1]
			g.shift++
		}
		g.edge += 1 << g.shift
	}
}

// end brings the gauge up to the end of the window that was read.
func (g *Gauge) end(window Window) *Gauge {
	g.add(window.To, 0)
	g.window = window
	return g
}

func (g *Gauge) areaUntil(t trace.Time) float64 {
	t = g.window.clamp(t)
	i := int((t - g.window.From) >> g.shift)
	from, to, area := g.window.From+time.Duration(i)<<g.shift, g.since, g.area
	if i+1 < len(g.areas) {
		to, area = from+1<<g.shift, g.areas[i+1]
	}
	return float64(g.areas[i]) + float64(area-g.areas[i])*float64(t-from)/float64(max(1, to-from))
}

// Mean returns the mean level over a window.
func (g *Gauge) Mean(w Window) float64 {
	return (g.areaUntil(w.To) - g.areaUntil(w.From)) / float64(max(1, w.Length()))
}
