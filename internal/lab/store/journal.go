package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// Format is the version of the journal: a line of JSON with the plan, and then one for each event.
const Format = 1

type header struct {
	Format   int                  `json:"format"`
	Started  time.Time            `json:"started"`
	Machine  *machine.Description `json:"machine,omitempty"`
	Warnings []string             `json:"warnings,omitempty"`
	Jobs     []savedJob           `json:"jobs"`

	UsersDatabase bool `json:"users_database,omitempty"`
}

type event struct {
	Job        int            `json:"job"`
	Controlled bool           `json:"gc_controlled,omitempty"`
	Baseline   *savedRun      `json:"baseline,omitempty"`
	Treated    *savedRun      `json:"treated,omitempty"`
	Spent      time.Duration  `json:"spent_ns,omitempty"`
	Ending     Ending         `json:"ending,omitempty"`
	Perf       *overhead.Perf `json:"perf,omitempty"`
	Failure    string         `json:"failure,omitempty"`
	Warning    string         `json:"warning,omitempty"`
}

// Journal is a set that is saved as it changes.
type Journal struct {
	*Set
	io.Closer
	events io.Writer
}

// Unsaved returns a journal that only keeps its set.
func Unsaved(set *Set) *Journal { return &Journal{set, io.NopCloser(nil), io.Discard} }

// Create begins a journal in a new file.
func Create(path string, set *Set) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	set.Name = path
	h := header{
		Format: Format, Started: time.Now().UTC(), Machine: set.Machine,
		Warnings: set.Warnings, Jobs: []savedJob{}, UsersDatabase: set.UsersDatabase,
	}
	for _, m := range set.Measurements {
		h.Jobs = append(h.Jobs, saveJob(m.Job))
	}
	if err := json.NewEncoder(file).Encode(h); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Journal{set, file, file}, nil
}

// Resume opens a journal to add to it.
func Resume(path string) (*Journal, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	whole := data[:bytes.LastIndexByte(data, '\n')+1] // a crash may have cut the last line
	set, err := readJournal(path, whole)
	if err != nil {
		return nil, err
	}
	if err := os.Truncate(path, int64(len(whole))); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return &Journal{set, file, file}, nil
}

// AddPair records a pair of a job's series, and the time that it took.
func (j *Journal) AddPair(job int, controlled bool, pair overhead.Pair, spent time.Duration) error {
	baseline, treated := savedRun(pair.Baseline), savedRun(pair.Treated)
	return j.add(event{Job: job, Controlled: controlled, Baseline: &baseline, Treated: &treated, Spent: spent})
}

// End records that a series needs no more runs.
func (j *Journal) End(job int, controlled bool, ending Ending) error {
	return j.add(event{Job: job, Controlled: controlled, Ending: ending})
}

// AddPerf records what perf saw.
func (j *Journal) AddPerf(job int, perf *overhead.Perf) error {
	return j.add(event{Job: job, Perf: perf})
}

// Fail records why a job could not go on.
func (j *Journal) Fail(job int, why string) error { return j.add(event{Job: job, Failure: why}) }

// Warn records a warning about the whole set.
func (j *Journal) Warn(warning string) error { return j.add(event{Warning: warning}) }

func (j *Journal) add(e event) error {
	if err := j.apply(e); err != nil {
		return err
	}
	return json.NewEncoder(j.events).Encode(e)
}

func (s *Set) apply(e event) error {
	if e.Warning != "" {
		s.Warnings = append(s.Warnings, e.Warning)
		return nil
	}
	if e.Job < 0 || e.Job >= len(s.Measurements) {
		return fmt.Errorf("there is no job %d", e.Job)
	}
	m := s.Measurements[e.Job]
	series := m.Series(e.Controlled)
	switch {
	case e.Baseline != nil && e.Treated != nil:
		if err := errors.Join(e.Baseline.check(), e.Treated.check()); err != nil {
			return err
		}
		series.Baseline = append(series.Baseline, overhead.Run(*e.Baseline))
		series.Treated = append(series.Treated, overhead.Run(*e.Treated))
		series.Spent += e.Spent
	case e.Ending != "":
		series.Ending = e.Ending
	case e.Perf != nil:
		m.Perf = e.Perf
	}
	m.Failure = e.Failure
	return nil
}

func readJournal(name string, data []byte) (*Set, error) {
	first, events, _ := bytes.Cut(data, []byte("\n"))
	var h header
	err := json.Unmarshal(first, &h)
	switch {
	case h.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this goscope reads format %d\nUpgrade goscope",
			name, h.Format, Format)
	case err != nil || h.Format < 1 || h.Jobs == nil:
		return nil, fmt.Errorf("%s is not a journal of 'goscope overhead'\n"+
			"Name the .jsonl file that a run saved; the output of -json lacks the raw data", name)
	}
	set := &Set{Name: name, Machine: h.Machine, Warnings: h.Warnings, UsersDatabase: h.UsersDatabase}
	for _, saved := range h.Jobs {
		if err := saved.check(); err != nil {
			return nil, fmt.Errorf("%s:1: %w", name, err)
		}
		set.Measurements = append(set.Measurements, &Measurement{Job: saved.job()})
	}
	number := 1
	for line := range bytes.Lines(events) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var e struct {
			event
			Format int `json:"format"`
		}
		err := json.Unmarshal(line, &e)
		switch {
		case err != nil && !bytes.HasSuffix(line, []byte("\n")):
			set.Warnings = append(set.Warnings, fmt.Sprintf("line %d was cut short, and is left out", number))
			return set, nil
		case err == nil && e.Format != 0:
			err = errors.New("a second journal begins here; give -results each as a file of its own")
		case err == nil:
			err = set.apply(e.event)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return set, nil
}
