package tally

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// GaugeSteps is the most steps that a gauge divides its window into.
const GaugeSteps = 4096

// Gauge is a count over time, such as that of running goroutines. Like a series
// it doubles its steps as the trace goes on, but a change costs no search.
type Gauge struct {
	// Level has held from Since on, and Area is its integral up to then. Up to
	// Edge, where the last step ends, a hot loop may advance these three itself.
	Level, Area int64
	Since, Edge trace.Time

	window trace.Window
	shift  uint
	// areas holds the integral of the level from the window's start to the end of each whole step.
	areas []int64
}

// NewGauge returns a gauge at level 0.
func NewGauge(window trace.Window) *Gauge {
	return &Gauge{window: window, Since: window.From, Edge: window.From + 1<<10, shift: 10, areas: []int64{0}}
}

// Add changes the level.
func (g *Gauge) Add(now trace.Time, change int64) {
	now = g.window.Clamp(now)
	if now >= g.Edge {
		g.reach(now)
	}
	g.Area += g.Level * int64(now-g.Since)
	g.Level, g.Since = g.Level+change, now
}

func (g *Gauge) reach(now trace.Time) {
	for now >= g.Edge {
		g.Area += g.Level * int64(g.Edge-g.Since)
		g.areas, g.Since = append(g.areas, g.Area), g.Edge
		if len(g.areas) > GaugeSteps {
			for i := range GaugeSteps/2 + 1 {
				g.areas[i] = g.areas[2*i]
			}
			g.areas = g.areas[:GaugeSteps/2+1]
			g.shift++
		}
		g.Edge += 1 << g.shift
	}
}

// End brings the gauge up to the end of the window that was read.
func (g *Gauge) End(window trace.Window) *Gauge {
	g.Add(window.To, 0)
	g.window = window
	return g
}

func (g *Gauge) areaUntil(t trace.Time) float64 {
	t = g.window.Clamp(t)
	i := int((t - g.window.From) >> g.shift)
	from, to, area := g.window.From+time.Duration(i)<<g.shift, g.Since, g.Area
	if i+1 < len(g.areas) {
		to, area = from+1<<g.shift, g.areas[i+1]
	}
	return float64(g.areas[i]) + float64(area-g.areas[i])*float64(t-from)/float64(max(1, to-from))
}

// Mean returns the mean level over a window.
func (g *Gauge) Mean(w trace.Window) float64 {
	return (g.areaUntil(w.To) - g.areaUntil(w.From)) / float64(max(1, w.Length()))
}
