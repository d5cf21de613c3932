package record

import "time"

const (
	manifestFile = "manifest.json"
	producer     = "record"
)

// manifest is as goscope's docs/recording-format.md describes it. It has no
// command line, which may hold secrets.
type manifest struct {
	Format       int           `json:"format"`
	Producer     string        `json:"producer"`
	Service      string        `json:"service,omitempty"`
	Version      string        `json:"version,omitempty"`
	Host         string        `json:"host,omitempty"`
	Trigger      string        `json:"trigger,omitempty"`
	GoVersion    string        `json:"go_version"`
	GOMAXPROCS   int           `json:"gomaxprocs"`
	CPUs         int           `json:"cpus"`
	Rates        rates         `json:"rates,omitzero"`
	Start        time.Time     `json:"start"`
	End          time.Time     `json:"end,omitzero"`
	CPUTime      time.Duration `json:"cpu_time_ns,omitempty"`
	TraceFlushed bool          `json:"trace_flushed"`
	Warnings     []string      `json:"warnings,omitempty"`
	Files        []fileEntry   `json:"files,omitempty"`
}

type fileEntry struct {
	Name        string    `json:"name"`
	Kind        string    `json:"kind"`
	Aggregation string    `json:"aggregation"`
	Start       time.Time `json:"start,omitzero"`
	End         time.Time `json:"end,omitzero"`
	Bytes       int64     `json:"bytes,omitempty"`
}

func (p *profile) entry(name string) fileEntry {
	aggregation := "cumulative"
	switch p.kind {
	case "cpu":
		aggregation = "delta"
	case "goroutine", "goroutineleak":
		aggregation = "snapshot"
	}
	return fileEntry{name, p.kind, aggregation, p.start, p.end, int64(len(p.data))}
}
