//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

const maxSerialPercent = 10

// serialParts times each stage on one core. On many, the pass takes as long as its slowest stage, and the rest follows.
func serialParts(shape string) []string {
	path, _ := traceOf(shape, 100)
	data, err := os.ReadFile(path)
	check(err)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	q, start := session.DefaultReport(), time.Now()
	s, err := analysis.Summarize(context.Background(), bytes.NewReader(data),
		analysis.Options{Top: q.Top, RankBy: q.RankBy, MMU: q.MMU})
	check(err)
	total := time.Since(start).Seconds()
	rest := total
	for _, stage := range s.Trace.Stages {
		rest -= stage.Took.Seconds()
	}
	slowest := slices.MaxFunc(s.Trace.Stages, func(a, b trace.Stage) int { return cmp.Compare(a.Took, b.Took) })
	return []string{
		slowest.Name,
		against("%.0f%%", 100*slowest.Took.Seconds()/total, maxSerialPercent),
		against("%.0f%%", 100*rest/total, maxSerialPercent),
		fmt.Sprintf("%.1f×", total/(slowest.Took.Seconds()+rest)),
	}
}
