package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/result"
)

// plot is a drawing in pixels, which the page's template turns into SVG.
type plot struct {
	Title, Caption string
	Width, Height  float64
	Lines          []plotLine
	Dots           []plotDot
	Labels         []plotLabel
}

type plotLine struct {
	X1, Y1, X2, Y2 float64
	Class          string
}

type plotDot struct {
	X, Y       float64
	Class, Tip string
}

type plotLabel struct {
	X, Y         float64
	Anchor, Text string
}

// plotScale maps values to pixels.
type plotScale struct {
	low, high    float64
	fromPx, toPx float64
	logarithmic  bool
}

// plotScaleOver leaves a margin around the values, which are positive if the scale is logarithmic.
func plotScaleOver(values []float64, fromPx, toPx float64, logarithmic bool) plotScale {
	low, high := slices.Min(values), slices.Max(values)
	if logarithmic {
		margin := math.Pow(max(high/low, 1.5), 0.06)
		return plotScale{low / margin, high * margin, fromPx, toPx, true}
	}
	margin := max(0.08*(high-low), 0.002*math.Abs(high), 1e-6)
	return plotScale{low - margin, high + margin, fromPx, toPx, false}
}

func (s plotScale) px(v float64) float64 {
	share := (v - s.low) / (s.high - s.low)
	if s.logarithmic {
		share = math.Log(v/s.low) / math.Log(s.high/s.low)
	}
	return math.Round(10*(s.fromPx+share*(s.toPx-s.fromPx))) / 10
}

// ticks returns a few round values within the scale.
func (s plotScale) ticks() []float64 {
	var ticks []float64
	if s.logarithmic && s.high/s.low > 8 {
		for decade := math.Pow(10, math.Floor(math.Log10(s.low))); decade <= s.high; decade *= 10 {
			for _, v := range []float64{decade, 3 * decade} {
				if v >= s.low && v <= s.high && (v == decade || s.high/s.low < 500) {
					ticks = append(ticks, v)
				}
			}
		}
		return ticks
	}
	const most = 5
	step := math.Pow(10, math.Floor(math.Log10((s.high-s.low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (s.high-s.low)/step > most {
			step *= factor
		}
	}
	for n := math.Ceil(s.low / step); n*step <= s.high; n++ {
		ticks = append(ticks, n*step)
	}
	return ticks
}

func (p *plot) xAxis(x plotScale, topPx, bottomPx float64, ticks []float64, format func(float64) string) {
	for _, v := range ticks {
		p.Lines = append(p.Lines, plotLine{x.px(v), topPx, x.px(v), bottomPx, "grid"})
		p.Labels = append(p.Labels, plotLabel{x.px(v), bottomPx + 14, "middle", format(v)})
	}
}

func (p *plot) yAxis(x, y plotScale, format func(float64) string) {
	for _, v := range y.ticks() {
		p.Lines = append(p.Lines, plotLine{x.fromPx, y.px(v), x.toPx, y.px(v), "grid"})
		p.Labels = append(p.Labels, plotLabel{x.fromPx - 6, y.px(v), "end", format(v)})
	}
}

// intervalPlots draws a plot for each profiler, so that each has a scale that suits it.
func (o Overhead) intervalPlots() []plot {
	var profilers []string
	rows, names := map[string][]intervalRow{}, o.workloadNames()
	for i, r := range o.Results {
		if r.Verdict == result.TooFewRuns {
			continue
		}
		profilers = uniq.Append(profilers, r.Profilers)
		rows[r.Profilers] = append(rows[r.Profilers],
			intervalRow{fmt.Sprintf("%s ×%d", shorten(names[i], 20), r.Concurrency), &r.Outcome})
		if c := r.GCControlled; c != nil && c.Verdict != result.TooFewRuns {
			rows[r.Profilers] = append(rows[r.Profilers], intervalRow{"with equal pacing", c})
		}
	}
	var plots []plot
	for _, name := range profilers {
		plots = append(plots, intervalPlot(plaintext.Clean(name), rows[name]))
	}
	return plots
}

type intervalRow struct {
	label string
	*result.Outcome
}

func intervalPlot(title string, rows []intervalRow) plot {
	const rowPx, charPx = 22, 7
	ends, labelPx := []float64{0}, 110.0
	for _, row := range rows {
		ends = append(ends, row.Wall.Low, row.Wall.High)
		labelPx = max(labelPx, float64(charPx*runewidth.StringWidth(row.label)))
	}
	bottomPx := float64(rowPx * len(rows))
	p := plot{Title: title, Width: 480, Height: bottomPx + 26}
	x := plotScaleOver(ends, labelPx+10, p.Width-20, false)
	p.xAxis(x, 0, bottomPx, x.ticks(), func(v float64) string {
		if v == 0 {
			return "0"
		}
		return fmt.Sprintf("%+.4g%%", 100*v)
	})
	p.Lines = append(p.Lines, plotLine{x.px(0), 0, x.px(0), bottomPx, "zero"})
	for i, row := range rows {
		yPx, class := (float64(i)+0.5)*rowPx, string(row.Verdict)
		p.Labels = append(p.Labels, plotLabel{labelPx, yPx, "end", row.label})
		p.Lines = append(p.Lines, plotLine{x.px(row.Wall.Low), yPx, x.px(row.Wall.High), yPx, class})
		p.Dots = append(p.Dots, plotDot{x.px(row.Wall.Delta), yPx, class, ChangeText(row.Wall)})
	}
	return p
}

// runPlot draws each process in the order of measurement: its median latency,
// or its time per operation where there are no percentiles.
func runPlot(title string, r *result.Result) plot {
	p := plot{Title: title, Caption: "wall time per operation, by run", Width: 320, Height: 150}
	value := result.WallPerOp
	if r.P50 != nil {
		p.Caption, value = "median latency, by run", func(run overhead.Run) float64 { return float64(run.P50) }
	}
	s := &r.Raw.Plain
	var all []float64
	for _, run := range slices.Concat(s.Baseline, s.Treated) {
		all = append(all, value(run))
	}
	last := float64(max(len(s.Baseline), len(s.Treated)))
	x, y := plotScaleOver([]float64{1, last}, 62, p.Width-8, false), plotScaleOver(all, p.Height-24, 8, false)
	p.yAxis(x, y, perOpText)
	p.xAxis(x, y.toPx, y.fromPx, slices.Compact([]float64{1, last}), rateText)
	for side, runs := range [][]overhead.Run{s.Baseline, s.Treated} {
		for i, run := range runs {
			p.Dots = append(p.Dots, plotDot{x.px(float64(i + 1)), y.px(value(run)), []string{"off", "on"}[side],
				perOpText(value(run))})
		}
	}
	return p
}

// sweepPlot uses logarithmic axes, on which a power law is a straight line.
func sweepPlot(s *result.Sweep) plot {
	p := plot{Title: sweepTitle(s), Caption: fitText(s), Width: 320, Height: 200}
	xs, ys := s.AboveZero()
	if len(xs) == 0 {
		return p
	}
	first, last := xs[0], xs[len(xs)-1]
	var fitted []float64
	if f := s.Fit; f != nil {
		fitted = []float64{f.Factor * math.Pow(first, f.Exponent), f.Factor * math.Pow(last, f.Exponent)}
	}
	x, y := plotScaleOver(xs, 62, p.Width-20, true), plotScaleOver(slices.Concat(ys, fitted), p.Height-24, 8, true)
	xAxis, yAxis := sweepAxisOf(s.X), sweepAxisOf(s.Y)
	p.xAxis(x, y.toPx, y.fromPx, x.ticks(), xAxis.format)
	p.yAxis(x, y, yAxis.format)
	if fitted != nil {
		p.Lines = append(p.Lines, plotLine{x.px(first), y.px(fitted[0]), x.px(last), y.px(fitted[1]), "zero"})
	}
	for i := range xs {
		p.Dots = append(p.Dots, plotDot{x.px(xs[i]), y.px(ys[i]), "on",
			xAxis.format(xs[i]) + ": " + yAxis.format(ys[i])})
	}
	return p
}
