package recording

import "time"

// BenchmarkRun is the totals of a benchmark while its timer ran.
type BenchmarkRun struct {
	Name    string        `json:"name"`
	Ops     int64         `json:"ops"`
	Time    time.Duration `json:"time_ns"`
	CPUTime time.Duration `json:"cpu_time_ns"`
	Bytes   int64         `json:"bytes"`
	Allocs  int64         `json:"allocs"`
}

// Add makes one run of two.
func (r *BenchmarkRun) Add(other BenchmarkRun) {
	r.Ops += other.Ops
	r.Time += other.Time
	r.CPUTime += other.CPUTime
	r.Bytes += other.Bytes
	r.Allocs += other.Allocs
}

// JoinRuns returns one run for each name, in the order in which they first come.
func JoinRuns(runs []BenchmarkRun) (joined []BenchmarkRun) {
	index := map[string]int{}
	for _, run := range runs {
		if i, ok := index[run.Name]; ok {
			joined[i].Add(run)
		} else {
			index[run.Name], joined = len(joined), append(joined, run)
		}
	}
	return joined
}
