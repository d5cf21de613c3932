package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/parser"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// Config is what a job file in go-observability-bench's format asks for.
type Config struct {
	Jobs     []Job
	DSN      string
	Warnings []string
}

type jobFile struct {
	Repeat int        `yaml:"repeat"`
	Jobs   []jobEntry `yaml:"jobs"`
}

type jobEntry struct {
	Name        string         `yaml:"name"` // of an output folder, which goscope does not have
	Workload    []string       `yaml:"workload"`
	Concurrency []int          `yaml:"concurrency"`
	Duration    []string       `yaml:"duration"`
	Profile     []profileEntry `yaml:"profile"`
	Args        []argsEntry    `yaml:"args"`
}

type profileEntry struct {
	Period    string `yaml:"period"`
	CPU       bool   `yaml:"cpu"`
	CPURate   int    `yaml:"cpu_rate"`
	Mem       bool   `yaml:"mem"`
	MemRate   int    `yaml:"mem_rate"`
	Block     bool   `yaml:"block"`
	BlockRate int    `yaml:"block_rate"`
	Mutex     bool   `yaml:"mutex"`
	MutexRate int    `yaml:"mutex_rate"`
	Goroutine bool   `yaml:"goroutine"`
	Trace     bool   `yaml:"trace"`
	Flight    bool   `yaml:"flight"`
}

type argsEntry struct {
	JSONFile   string `yaml:"json_file"`
	File       string `yaml:"file"` // json_file's name in older job files
	SQLDSN     string `yaml:"sql_dsn"`
	SQLLatency string `yaml:"sql_latency"`
}

type configReader struct {
	Config
	path      string
	text      []byte
	settings  Settings
	workloads []string
}

// ReadConfig reads a job file that may name the given workloads. What the file
// does not say comes from s.
func ReadConfig(path string, s Settings, workloads []string) (Config, error) {
	text, err := plaintext.ReadFile(path)
	if err != nil {
		return Config{}, err
	}
	r := &configReader{path: path, settings: s, workloads: workloads}
	r.text = []byte(strings.ReplaceAll(text, "\r\n", "\n")) // the parser would count each line twice
	var file jobFile
	// Keys that begin with _ exist to hold anchors.
	if err := yaml.UnmarshalWithOptions(r.text, &file, yaml.Strict(), yaml.AllowFieldPrefixes("_")); err != nil {
		return Config{}, r.syntaxError(err)
	}
	switch {
	case file.Repeat < 0:
		return Config{}, r.errorAt("$.repeat", "repeat must be at least 1")
	case len(file.Jobs) == 0:
		return Config{}, r.errorAt("$.jobs", "there are no jobs; list them under 'jobs:'")
	}
	r.settings.Runs = cmp.Or(s.Runs, file.Repeat, 1)
	for i, entry := range file.Jobs {
		if err := r.addEntry(fmt.Sprintf("$.jobs[%d]", i), entry); err != nil {
			return Config{}, err
		}
	}
	return r.Config, nil
}

func (r *configReader) addEntry(at string, entry jobEntry) error {
	if len(entry.Workload) == 0 || len(entry.Duration) == 0 {
		return r.errorAt(at, "a job needs a workload and a duration, such as 'workload: [json]' and 'duration: [1s]'")
	}
	for i, n := range entry.Concurrency {
		if n < 1 {
			return r.errorAt(fmt.Sprintf("%s.concurrency[%d]", at, i), "concurrency must be at least 1")
		}
	}
	workloads, err := r.workloadsOf(at, entry)
	if err != nil {
		return err
	}
	treatments, err := r.treatmentsOf(at, entry.Profile)
	if err != nil {
		return err
	}
	s := r.settings
	for i, text := range entry.Duration {
		s.Load, err = r.duration(fmt.Sprintf("%s.duration[%d]", at, i), text)
		if err != nil {
			return err
		}
		s.Period = cmp.Or(r.settings.Period, s.Load)
		for _, workload := range workloads {
			for _, concurrency := range orDefault(entry.Concurrency, 1) {
				for _, profilers := range treatments {
					r.Jobs = uniq.Append(r.Jobs, s.Jobs(overhead.Comparison{
						Workload: workload, Concurrency: concurrency, Profilers: profilers,
					})...)
				}
			}
		}
	}
	return nil
}

func (r *configReader) workloadsOf(at string, entry jobEntry) ([]overhead.Workload, error) {
	var workloads []overhead.Workload
	for i, name := range entry.Workload {
		if !slices.Contains(r.workloads, name) {
			return nil, r.errorAt(fmt.Sprintf("%s.workload[%d]", at, i),
				"workload %q is not one of %s", name, strings.Join(r.workloads, ", "))
		}
		for k, args := range orDefault(entry.Args, argsEntry{}) {
			workload := overhead.Workload{Name: name}
			if err := r.applyArgs(fmt.Sprintf("%s.args[%d]", at, k), args, &workload); err != nil {
				return nil, err
			}
			workloads = append(workloads, workload)
		}
	}
	return workloads, nil
}

func (r *configReader) applyArgs(at string, args argsEntry, w *overhead.Workload) (err error) {
	switch file := cmp.Or(args.JSONFile, args.File); {
	case w.Name == "json" && file != "":
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(r.path), file)
		}
		w.JSONFile, err = Document(file)
		if err != nil {
			return r.errorAt(at+".json_file", "%v; a relative path starts at the job file's folder", err)
		}
	case w.Name == "sql":
		if r.DSN != "" && args.SQLDSN != "" && r.DSN != args.SQLDSN {
			return r.errorAt(at+".sql_dsn", "this is a second database; put its jobs in a file of their own")
		}
		r.DSN = cmp.Or(r.DSN, args.SQLDSN)
		if args.SQLLatency != "" && args.SQLLatency != "10ms" {
			r.Warnings = append(r.Warnings, r.errorAt(at+".sql_latency",
				"sql_latency has no effect: the query always sleeps 10ms").Error())
		}
	}
	return nil
}

// Document returns the absolute path of a file for the json workload.
func Document(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return "", fmt.Errorf("there is no file %q", path)
	}
	return filepath.Abs(path)
}

// treatmentsOf leaves out the entry with all off, which is every comparison's
// baseline, unless there is no other.
func (r *configReader) treatmentsOf(at string, entries []profileEntry) ([]overhead.Profilers, error) {
	var treatments []overhead.Profilers
	for i, e := range entries {
		at := fmt.Sprintf("%s.profile[%d]", at, i)
		for key, rate := range map[string]int{
			"cpu_rate": e.CPURate, "mem_rate": e.MemRate, "block_rate": e.BlockRate, "mutex_rate": e.MutexRate,
		} {
			if rate < 0 {
				return nil, r.errorAt(at+"."+key, "%s must not be negative", key)
			}
		}
		on := map[string]bool{
			"cpu": e.CPU, "mem": e.Mem, "block": e.Block, "mutex": e.Mutex,
			"goroutine": e.Goroutine, "trace": e.Trace, "flight": e.Flight,
		}
		names := slices.DeleteFunc(slices.Clone(ProfilerNames), func(name string) bool { return !on[name] })
		if len(names) == 0 {
			continue
		}
		defaults := r.settings.Rates
		p, err := Rates{
			cmp.Or(e.CPURate, defaults.CPUHz), cmp.Or(e.MemRate, defaults.MemBytes),
			cmp.Or(e.BlockRate, defaults.BlockNanos), cmp.Or(e.MutexRate, defaults.MutexFraction),
		}.Profilers(strings.Join(names, "+"))
		if err == nil && e.Period != "" {
			p.Period, err = r.duration(at+".period", e.Period)
		}
		if err != nil {
			return nil, err
		}
		treatments = append(treatments, p)
	}
	return orDefault(treatments, overhead.Profilers{Name: None}), nil
}

func (r *configReader) duration(at, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, r.errorAt(at, "%q is not a length of time; write it as in 100ms or 1m", text)
	}
	return d, nil
}

var kindNames = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number",
	reflect.String: "a single value", reflect.Slice: "a list", reflect.Struct: "keys and values",
}

func (r *configReader) syntaxError(err error) error {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok || located.GetToken() == nil {
		return fmt.Errorf("%s: %s", r.path, plaintext.Clean(err.Error()))
	}
	message := located.GetMessage()
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		// The library's message names Go types and fields.
		message = "expected " + cmp.Or(kindNames[mismatch.DstType.Kind()], "something else") + " here"
	}
	return fmt.Errorf("%s:%d: %s", r.path, located.GetToken().Position.Line, plaintext.Clean(message))
}

// errorAt returns an error with the line of the value at a YAML path, or of
// what holds it if it came by way of an alias.
func (r *configReader) errorAt(at, format string, args ...any) error {
	line := 1
	file, err := parser.ParseBytes(r.text, 0)
	for ; err == nil && at != "$"; at = at[:strings.LastIndexAny(at, ".[")] {
		if path, err := yaml.PathString(at); err == nil {
			if node, err := path.FilterFile(file); err == nil && node != nil {
				line = node.GetToken().Position.Line
				break
			}
		}
	}
	return fmt.Errorf("%s:%d: %s", r.path, line, fmt.Sprintf(format, args...))
}
