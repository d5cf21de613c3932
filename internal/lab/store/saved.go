package store

import (
	"errors"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// savedJob and savedRun fix the names under which things are saved, whatever
// becomes of the model. They are flat, so that CSV can use the same names.
type savedJob struct {
	Workload      string          `json:"workload"`
	Package       string          `json:"package,omitempty"`
	JSONFile      string          `json:"json_file,omitempty"`
	Goroutines    int             `json:"goroutines,omitempty"`
	Stacks        int             `json:"stacks,omitempty"`
	Concurrency   int             `json:"concurrency"`
	Profilers     string          `json:"profilers"`
	CPUHz         int             `json:"cpu_hz,omitempty"`
	MemBytes      int             `json:"mem_bytes,omitempty"`
	BlockNanos    int             `json:"block_ns,omitempty"`
	MutexFraction int             `json:"mutex_fraction,omitempty"`
	Goroutine     bool            `json:"goroutine,omitempty"`
	Trace         bool            `json:"trace,omitempty"`
	Flight        bool            `json:"flight,omitempty"`
	Period        time.Duration   `json:"period_ns"`
	Toolchain     string          `json:"toolchain,omitempty"`
	Method        overhead.Method `json:"method"`
	Ballast       int64           `json:"ballast_bytes,omitempty"`
	MemoryCap     int64           `json:"gc_off_bytes,omitempty"`
	Slowdown      float64         `json:"planted_slowdown,omitempty"`
	Load          time.Duration   `json:"duration_ns"`
	Runs          int             `json:"runs,omitempty"`
	Budget        time.Duration   `json:"budget_ns,omitempty"`
	Precision     float64         `json:"precision,omitempty"`
	Perf          bool            `json:"perf,omitempty"`
	Sweep         plan.Sweep      `json:"sweep,omitempty"`
}

func saveJob(j plan.Job) savedJob {
	w, p := j.Workload, j.Profilers
	return savedJob{
		Workload: w.Name, Package: w.Package, JSONFile: w.JSONFile, Goroutines: w.Goroutines, Stacks: w.Stacks,
		Profilers: p.Name, CPUHz: p.CPUHz, MemBytes: p.MemBytes, BlockNanos: p.BlockNanos,
		MutexFraction: p.MutexFraction, Goroutine: p.Goroutine, Trace: p.Trace, Flight: p.Flight, Period: p.Period,
		Concurrency: j.Concurrency, Toolchain: j.Toolchain, Method: j.Method, Slowdown: j.Slowdown,
		Ballast: j.GC.Ballast, MemoryCap: j.GC.MemoryCap,
		Load: j.Load, Runs: j.Runs, Budget: j.Budget, Precision: j.Precision, Perf: j.Perf, Sweep: j.Sweep,
	}
}

func (s savedJob) check() error {
	switch {
	case s.Workload == "" || s.Concurrency < 1 || s.Load <= 0 || s.Runs <= 0 && s.Budget <= 0:
		return errors.New("a job lacks its workload, concurrency or length")
	case s.Method != overhead.Slices && s.Method != overhead.LongRuns,
		s.Sweep != "" && !slices.Contains(plan.Sweeps, s.Sweep):
		return errors.New("a job has an unknown method or sweep")
	}
	return nil
}

func (s savedJob) job() plan.Job {
	return plan.Job{
		Comparison: overhead.Comparison{
			Workload: overhead.Workload{
				Name: s.Workload, Package: s.Package, JSONFile: s.JSONFile, Goroutines: s.Goroutines, Stacks: s.Stacks,
			},
			Profilers: overhead.Profilers{
				Name:  s.Profilers,
				CPUHz: s.CPUHz, MemBytes: s.MemBytes, BlockNanos: s.BlockNanos, MutexFraction: s.MutexFraction,
				Goroutine: s.Goroutine, Trace: s.Trace, Flight: s.Flight, Period: s.Period,
			},
			Concurrency: s.Concurrency, Toolchain: s.Toolchain, Method: s.Method, Slowdown: s.Slowdown,
			GC: overhead.GCControl{Ballast: s.Ballast, MemoryCap: s.MemoryCap},
		},
		Load: s.Load, Runs: s.Runs, Budget: s.Budget, Precision: s.Precision, Perf: s.Perf, Sweep: s.Sweep,
	}
}

// savedRun converts to and from overhead.Run, so the compiler sees to it that no field is lost.
type savedRun struct {
	GoVersion    string        `json:"go_version"`
	GOMAXPROCS   int           `json:"gomaxprocs"`
	Ops          int64         `json:"ops"`
	Wall         time.Duration `json:"wall_ns"`
	User         time.Duration `json:"user_ns"`
	Sys          time.Duration `json:"sys_ns"`
	P50          time.Duration `json:"p50_ns,omitempty"`
	P99          time.Duration `json:"p99_ns,omitempty"`
	Allocs       int64         `json:"allocs"`
	AllocBytes   int64         `json:"alloc_bytes"`
	GCCycles     float64       `json:"gc_cycles"`
	GCPause      time.Duration `json:"gc_pause_ns"`
	OtherPause   time.Duration `json:"other_pause_ns"`
	HeapGoal     int64         `json:"heap_goal_bytes"`
	LiveHeap     int64         `json:"live_heap_bytes"`
	PeakRSS      int64         `json:"peak_rss_bytes,omitempty"`
	OffHeap      int64         `json:"off_heap_bytes"`
	Collections  int64         `json:"collections"`
	ProfileBytes int64         `json:"profile_bytes"`
	CollectTime  time.Duration `json:"collect_ns"`
}

func (r savedRun) check() error {
	if r.Ops <= 0 || r.Wall <= 0 || r.User < 0 || r.Sys < 0 {
		return errors.New("a run must have operations and take time")
	}
	return nil
}
