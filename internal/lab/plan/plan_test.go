package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/testenv"
)

var (
	defaults  = Settings{Rates: DefaultRates, Precision: DefaultPrecision}
	workloads = []string{"sql", "json", "http", "chan", "mutex"}
)

func TestProfilers(t *testing.T) {
	for name, want := range map[string]overhead.Profilers{
		"none": {}, "cpu": {CPUHz: 100}, "mem": {MemBytes: 524288}, "heap": {MemBytes: 524288},
		"block": {BlockNanos: 10000}, "mutex": {MutexFraction: 10},
		"goroutine": {Goroutine: true}, "trace": {Trace: true}, "flight+cpu": {Flight: true, CPUHz: 100},
		"all": {CPUHz: 100, MemBytes: 524288, BlockNanos: 10000, MutexFraction: 10, Goroutine: true, Trace: true},
	} {
		want.Name = name
		if got, err := DefaultRates.Profilers(name); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "disk", "cpu+", "cpu+none"} {
		if _, err := DefaultRates.Profilers(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestLengthOfAJob(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	for _, c := range []struct {
		settings               Settings
		load, period, expected time.Duration
		runs                   int
	}{
		{Settings{}, 450 * ms, 150 * ms, 10 * s, 0},
		{Settings{Budget: 40 * s, Period: s}, 900 * ms, s, 40 * s, 0},
		{Settings{Method: overhead.LongRuns}, 900 * ms, 300 * ms, 9 * s, 5},
		{Settings{Runs: 5, Load: 60 * s}, 60 * s, 20 * s, 600 * s, 5},
		{Settings{Runs: 5, Load: 3 * s, Budget: 12 * s}, 3 * s, s, 12 * s, 5},
	} {
		j := c.settings.Jobs(overhead.Comparison{})[0]
		if j.Load != c.load || j.Profilers.Period != c.period || j.Expected() != c.expected || j.Runs != c.runs {
			t.Errorf("%+v gave %#v", c.settings, j)
		}
	}
}

func TestShardsPartitionTheJobsAndKeepSweepsWhole(t *testing.T) {
	comparisons, err := Telling(DefaultRates, nil)
	jobs := defaults.Jobs(comparisons...)
	if err != nil || len(jobs) != 20 {
		t.Fatalf("the default matrix has %d jobs: %v", len(jobs), err)
	}
	for _, sweep := range Sweeps {
		steps, err := defaults.SweepJobs(sweep, Matrix{}, nil)
		if err != nil || len(steps) < 4 || steps[0].Step() >= steps[1].Step() {
			t.Fatalf("%s: %v, %v", sweep, steps, err)
		}
		jobs = append(jobs, steps...)
	}
	var all []Job
	home := map[Job]int{}
	for index := 1; index <= 3; index++ {
		for _, j := range Shard(jobs, index, 3) {
			if other := home[j.Curve()]; other != 0 && other != index {
				t.Errorf("%v is in shards %d and %d", j, other, index)
			}
			home[j.Curve()], all = index, append(all, j)
		}
	}
	if len(all) != len(jobs) || len(uniq.Append(nil, all...)) != len(jobs) || len(home) != 25 {
		t.Errorf("the shards have %d of %d jobs, on %d curves", len(all), len(jobs), len(home))
	}
}

func TestTheOriginalJobFile(t *testing.T) {
	path := testenv.Corpus(t, "overhead/config.yaml")[0]
	config, err := ReadConfig(path, defaults, workloads)
	if err != nil || len(config.Jobs) != 5*2*8 {
		t.Fatalf("%d jobs: %v", len(config.Jobs), err)
	}
	for _, j := range config.Jobs {
		document := map[string]string{"json": filepath.Join(filepath.Dir(path), "data", "small.json")}[j.Workload.Name]
		if j.Runs != 5 || j.Load != 100*time.Millisecond || j.Profilers.Period != j.Load ||
			j.Workload.JSONFile != document {
			t.Errorf("got %#v", j)
		}
	}
}

func readText(t *testing.T, text string) (Config, error) {
	path := filepath.Join(t.TempDir(), "jobs.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadConfig(path, defaults, workloads)
}

const jobFileText = `_short: &short 2s
repeat: 3
jobs:
  - workload: [sql, json]
    concurrency: [4]
    duration: [*short]
    profile:
      - {}
      - block: true
        block_rate: 7
        period: 1s
    args:
      - sql_dsn: host=db
        json_file: jobs.yaml
`

func TestJobFile(t *testing.T) {
	for _, text := range []string{jobFileText, "\ufeff" + strings.ReplaceAll(jobFileText, "\n", "\r\n")} {
		config, err := readText(t, text)
		want := Job{Load: 2 * time.Second, Runs: 3, Comparison: overhead.Comparison{
			Workload: overhead.Workload{Name: "sql"}, Concurrency: 4, Method: overhead.Slices,
			Profilers: overhead.Profilers{Name: "block", BlockNanos: 7, Period: time.Second},
		}}
		if err != nil || len(config.Jobs) != 2 || !slices.Contains(config.Jobs, want) || config.DSN != "host=db" {
			t.Errorf("got %#v, %v", config, err)
		}
	}
}

func TestMistakesInAJobFileHaveTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"repeat: 3", "repeat: -1", ":2: repeat must"},
		{"repeat: 3", "repaet: 3", `:2: unknown field "repaet"`},
		{"sql, json", "sql, jsno", `:4: workload "jsno"`},
		{"[4]", "[0]", ":5: concurrency must"},
		{"[4]", "[many]", ":5: expected a whole number"},
		{"[4]", "4", ":5: "},
		{"[*short]", "[10]", `:6: "10" is not a length of time`},
		{"[*short]", "[*long]", ":6: "},
		{"block: true", "blok: true", `:9: unknown field "blok"`},
		{"block: true", "block: perhaps", ":9: expected true or false"},
		{"block_rate: 7", "block_rate: -7", ":10: block_rate must"},
		{"period: 1s", "period: soon", `:11: "soon"`},
		{"json_file: jobs.yaml", "json_file: gone.json", ":14: there is no file"},
		{"    duration: [*short]\n", "", ":4: a job needs"},
		{jobFileText, "", ":1: there are no jobs"},
	} {
		if _, err := readText(t, strings.Replace(jobFileText, c[0], c[1], 1)); err == nil ||
			!strings.Contains(err.Error(), "jobs.yaml"+c[2]) {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
}
