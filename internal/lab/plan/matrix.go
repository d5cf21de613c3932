package plan

import (
	"slices"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// Matrix is a choice of comparisons. A list that is empty has its default.
type Matrix struct {
	Workloads   []overhead.Workload
	Concurrency []int
	Profilers   []string
}

// telling puts each profiler where it costs most, and on the workloads most like production.
var telling = []struct {
	workload    string
	concurrency int
	profilers   []string
}{
	{"service", 8, []string{"cpu", "mem", "goroutine", "trace", "all"}},
	{"http", 8, []string{"cpu", "block", "trace", "flight"}},
	{"json", 1, []string{"cpu", "mem"}},
	{"json", 8, []string{"cpu", "trace"}},
	{"chan", 1, []string{"cpu", "block", "trace"}},
	{"mutex", 8, []string{"mutex", "block"}},
	{"sql", 8, []string{"all"}},
	{"cgo", 1, []string{"cpu"}},
}

// Telling returns the default comparisons, at other levels of concurrency if any are given.
func Telling(rates Rates, concurrency []int) ([]overhead.Comparison, error) {
	var all []overhead.Comparison
	for _, row := range telling {
		m := Matrix{[]overhead.Workload{{Name: row.workload}}, orDefault(concurrency, row.concurrency), row.profilers}
		some, err := m.Comparisons(rates)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// Comparisons returns every combination. By default the concurrency is 1, and each profiler runs alone.
func (m Matrix) Comparisons(rates Rates) ([]overhead.Comparison, error) {
	var all []overhead.Comparison
	for _, workload := range m.Workloads {
		for _, concurrency := range orDefault(m.Concurrency, 1) {
			for _, name := range orDefault(m.Profilers, ProfilerNames...) {
				profilers, err := rates.Profilers(name)
				if err != nil {
					return nil, err
				}
				all = append(all, overhead.Comparison{
					Workload: workload, Concurrency: concurrency, Profilers: profilers,
				})
			}
		}
	}
	return all, nil
}

func orDefault[T any](chosen []T, defaults ...T) []T {
	if len(chosen) == 0 {
		return slices.Clone(defaults)
	}
	return chosen
}
