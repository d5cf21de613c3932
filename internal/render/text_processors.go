package render

import (
	"fmt"
	"strconv"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

func (t *text) processorItems() {
	if p := t.Processors; p != nil {
		use := []part{{"program", p.Program}, {"GC", p.GC}, {"syscalls", p.Syscall}, {"runtime", p.Runtime},
			{"idle", p.Idle}}
		t.item("Processors", fmt.Sprintf("%.2f of %d busy: %s", p.MeanBusy, p.GOMAXPROCS, shares(use, p.Capacity, 4)))
		busy := make([]float64, len(p.Timeline))
		for i, step := range p.Timeline {
			busy[i] = step.MeanBusy
		}
		t.chart("", busy, float64(p.GOMAXPROCS))
	} else {
		t.item("Processors", "unknown: the trace does not give GOMAXPROCS")
	}
	if l := t.SchedLatency; l.Distribution != nil {
		t.item("Scheduler", fmt.Sprintf("wall time to get a processor: p50 %s, p99 %s, max %s",
			units.Duration(l.P50), units.Duration(l.P99), units.Duration(l.Max)))
	}
}

func (t *text) processors() {
	t.linef("")
	t.processorItems()
	if p := t.Processors; p != nil {
		t.heading("Processors", "wall time for which each was busy")
		table := newTable("processor", "busy", "share", " ")
		for _, one := range p.Each {
			table.add(strconv.Itoa(one.ID), units.Duration(one.Busy), units.Share(one.Busy, t.Trace.Duration),
				bar(float64(one.Busy), float64(t.Trace.Duration)))
		}
		t.table(table)
	}
	if l := t.SchedLatency; l.Distribution != nil {
		t.heading("Scheduler latency", "wall time of each wait for a processor")
		table := newTable("after being ", "waits", "p50", "p90", "p99", "max", "summed")
		for _, c := range l.Causes {
			table.add(append([]string{c.Cause, units.Count(c.Count)}, distributionCells(c.Distribution)...)...)
		}
		t.table(table)
		t.histogram(l.Distribution, "count", time.Duration.String)
	}
	if t.CPU != nil {
		t.hotspots(len(t.CPU.Functions))
	}
}
