package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/metrics"
)

func percentilesText(p *metrics.Percentiles) string {
	return fmt.Sprintf("p50 %s, p90 %s, p99 %s, max %s", units.Duration(p.P50), units.Duration(p.P90),
		units.Duration(p.P99), units.Duration(p.Max))
}

func (t *text) metricItems() {
	m := t.Metrics
	if m.CPUTime != nil && m.Duration > 0 {
		t.item("CPU", fmt.Sprintf("%s, or %.2f cores", units.Duration(*m.CPUTime),
			m.CPUTime.Seconds()/m.Duration.Seconds()))
	}
	if m.GCCycles != nil {
		gc := units.Plural(*m.GCCycles, "cycle")
		if m.GCShare != nil && *m.GCCycles > 0 {
			gc += ", taking " + units.Percent(*m.GCShare) + " of the CPU time used"
		}
		t.item("GC", gc)
	}
	if p := m.GCPauses; p != nil && p.Count > 0 {
		t.item("GC pauses", units.Count(p.Count)+", at most: "+percentilesText(p))
	}
	if p := m.SchedLatency; p != nil && p.Count > 0 {
		t.item("Scheduler", units.Plural(p.Count, "sampled wait")+", at most: "+percentilesText(p))
	}
	t.linef("")
	table := newTable(" ", "min", "max", "last").withExtra("from 0 to max ")
	for _, s := range m.Series {
		table.add(s.Name, seriesValue(s, s.Min), seriesValue(s, s.Max), seriesValue(s, s.Last),
			sparkline(s.Steps, max(s.Max, math.SmallestNonzeroFloat64)))
	}
	t.table(table)
	t.linef("")
}

func seriesValue(s metrics.Series, v float64) string {
	whole := int64(min(v, 1<<62))
	switch s.Unit {
	case metrics.Bytes:
		return units.Bytes(whole)
	case metrics.Nanoseconds:
		return units.Duration(time.Duration(whole))
	case metrics.Share:
		return units.Percent(v)
	}
	return units.Count(whole)
}

func (t *text) metrics() {
	m := t.Metrics
	t.heading("Runtime metrics", units.Plural(m.Readings, "reading")+" in "+units.Duration(m.Duration))
	t.metricItems()
	if len(t.opts.Show) > 1 {
		t.linef("All %d metrics: goscope report -show metrics %s", len(m.Values), t.opts.arguments())
		return
	}
	table := newTable("metric, unless always 0; of a histogram, the count ", "first", "last")
	for _, v := range m.Values {
		if v.First != 0 || v.Last != 0 {
			table.add(v.Name, metricValue(v.Name, v.First), metricValue(v.Name, v.Last))
		}
	}
	t.table(table)
}

func metricValue(name string, v float64) string {
	if v < 1<<53 && v == math.Trunc(v) {
		return units.Count(int64(v))
	}
	if strings.HasSuffix(name, "seconds") {
		return strconv.FormatFloat(v, 'f', 6, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}
