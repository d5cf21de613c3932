package record

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"
)

const (
	manifestFile = "manifest.json"
	producer     = "record"
)

// manifest is as goscope's docs/reference/recording-format.md describes it. It has no
// command line, which may hold secrets.
type manifest struct {
	Format       int           `json:"format"`
	Producer     string        `json:"producer"`
	Service      string        `json:"service,omitempty"`
	Version      string        `json:"version,omitempty"`
	Host         string        `json:"host,omitempty"`
	Trigger      string        `json:"trigger,omitempty"`
	Keep         bool          `json:"keep,omitempty"`
	GoVersion    string        `json:"go_version"`
	Modules      modules       `json:"modules,omitzero"`
	GOMAXPROCS   int           `json:"gomaxprocs"`
	CPUs         int           `json:"cpus"`
	Rates        rates         `json:"rates,omitzero"`
	ProcessStart time.Time     `json:"process_start,omitzero"`
	Start        time.Time     `json:"start"`
	End          time.Time     `json:"end,omitzero"`
	Exit         exit          `json:"exit,omitzero"`
	CPUTime      time.Duration `json:"cpu_time_ns,omitempty"`
	TraceFlushed bool          `json:"trace_flushed"`
	Warnings     []string      `json:"warnings,omitempty"`
	Files        []fileEntry   `json:"files,omitempty"`
}

func readManifest(dir string) (m manifest, err error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

func (m *manifest) kind() kind {
	switch {
	case m.Keep:
		return single
	case m.Trigger != "":
		return flight
	}
	return continuous
}

// modules tell the program's own code from its dependencies.
type modules struct {
	Own          []string `json:"own,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
	Fetched      bool     `json:"fetched,omitempty"`
}

func builtModules() (m modules) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return m
	}
	m.Fetched = info.Main.Sum != ""
	if info.Main.Path != "" {
		m.Own = []string{info.Main.Path}
	}
	for _, module := range info.Deps {
		if inWorkspace := module.Version == "(devel)" && module.Replace == nil; inWorkspace {
			m.Own = append(m.Own, module.Path)
		} else {
			m.Dependencies = append(m.Dependencies, module.Path)
		}
	}
	return m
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
