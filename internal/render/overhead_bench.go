package render

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/result"
)

// WriteBenchmarks writes a line for each process in the Go benchmark format.
// 'benchstat -col /profiling' sets the two sides next to each other.
func (o Overhead) WriteBenchmarks(w io.Writer) error {
	writer, names := benchfmt.NewWriter(w), o.workloadNames()
	word := func(text string) string { return strings.Join(strings.Fields(plaintext.Clean(text)), "_") }
	for i, r := range o.Results {
		name := word(names[i])
		for _, controlled := range []bool{false, true} {
			series, pacing := r.Raw.Series(controlled), onlyIf(controlled, "/pacing=equal")
			for side, runs := range [][]overhead.Run{series.Baseline, series.Treated} {
				for _, run := range runs {
					err := writer.Write(&benchfmt.Result{
						Config: o.benchmarkConfig(r),
						Name: fmt.Appendf(nil, "Overhead/workload=%s/concurrency=%d/profilers=%s%s/profiling=%s",
							name, r.Concurrency, word(r.Profilers), pacing, []string{"off", "on"}[side]),
						Iters: int(run.Ops), Values: benchmarkValues(run, r.Raw.TimesOnly),
					})
					if err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (o Overhead) benchmarkConfig(r *result.Result) []benchfmt.Config {
	var config []benchfmt.Config
	add := func(key, value string) {
		if value != "" {
			config = append(config, benchfmt.Config{Key: key, Value: []byte(plaintext.Clean(value)), File: true})
		}
	}
	for _, s := range o.Sources {
		if s.Path == r.Source && s.Machine != nil && config == nil {
			add("goos", s.Machine.OS)
			add("goarch", s.Machine.Arch)
			add("cpu", s.Machine.CPU)
		}
	}
	return config
}

func benchmarkValues(run overhead.Run, timesOnly bool) []benchfmt.Value {
	values := []benchfmt.Value{{Value: result.WallPerOp(run), Unit: "ns/op"},
		{Value: result.CPUPerOp(run), Unit: "cpu-ns/op"}}
	if run.P50 > 0 {
		values = append(values, benchfmt.Value{Value: float64(run.P50), Unit: "p50-ns"},
			benchfmt.Value{Value: float64(run.P99), Unit: "p99-ns"})
	}
	if timesOnly {
		return values
	}
	ops := float64(run.Ops)
	return append(values,
		benchfmt.Value{Value: float64(run.AllocBytes) / ops, Unit: "B/op"},
		benchfmt.Value{Value: float64(run.Allocs) / ops, Unit: "allocs/op"},
		benchfmt.Value{Value: run.GCCycles / ops, Unit: "gc-cycles/op"})
}
