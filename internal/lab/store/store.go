// Package store keeps raw measurements: in a journal that grows as they come, and as CSV.
package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// Set is the measurements of one file.
type Set struct {
	Name         string
	Machine      *machine.Description // nil for CSV
	Warnings     []string
	Measurements []*Measurement
	// UsersDatabase says that the run began with a DSN, which is not saved.
	UsersDatabase bool
}

// NewSet returns a set in which no job has begun.
func NewSet(jobs []plan.Job) *Set {
	set := &Set{}
	for _, j := range jobs {
		set.Measurements = append(set.Measurements, &Measurement{Job: j})
	}
	return set
}

// Jobs returns the set's plan.
func (s *Set) Jobs() []plan.Job {
	jobs := make([]plan.Job, len(s.Measurements))
	for i, m := range s.Measurements {
		jobs[i] = m.Job
	}
	return jobs
}

// Measurement is all that is known of one job.
type Measurement struct {
	Job plan.Job
	// Controlled is the job again with equal GC pacing, if that differed in Plain.
	Plain, Controlled Series
	Perf              *overhead.Perf
	// Failure is why the last attempt ended, if it failed.
	Failure string
	// TimesOnly marks the study's data, whose runs have only times and the profile's size.
	TimesOnly bool
}

// Series returns the controlled series or the plain one.
func (m *Measurement) Series(controlled bool) *Series {
	if controlled {
		return &m.Controlled
	}
	return &m.Plain
}

// Series is the runs of both sides. Under the slices method, those at one index are a pair.
type Series struct {
	Baseline, Treated []overhead.Run
	Spent             time.Duration
	Ending            Ending // "" while there is more to measure
}

// Runs counts the runs of the side that has fewer.
func (s *Series) Runs() int { return min(len(s.Baseline), len(s.Treated)) }

// Ending is why a series ended.
type Ending string

// The endings.
const (
	Complete Ending = "complete" // its runs are done or its budget is spent
	Precise  Ending = "precise"  // early, since its interval was tight enough
)

// ReadFiles reads each of some files, where "-" is stdin.
func ReadFiles(names []string, stdin io.Reader) (sets []*Set, _ error) {
	for _, name := range names {
		set, err := readFile(name, stdin)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func readFile(name string, stdin io.Reader) (*Set, error) {
	if name == "-" {
		return Read("standard input", stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(name, file)
}

// Read reads a journal or a CSV file; the content decides which.
func Read(name string, r io.Reader) (*Set, error) {
	const most = 256 << 20
	data, err := io.ReadAll(io.LimitReader(plaintext.Decode(r), most+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > most:
		return nil, fmt.Errorf("%s is too large to be saved results", name)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return readJournal(name, data)
	}
	return readCSV(name, data)
}
