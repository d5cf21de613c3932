// Package measure turns a request into a journal of jobs, and runs each within its budget.
package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

// Run measures and saves what is requested. It tells the set's warnings before it begins.
// From then on it returns the set, also with an error.
func Run(ctx context.Context, r Request, warn func(string), progress func(Progress)) (*store.Set, error) {
	p, err := newPlanner(r)
	if err != nil {
		return nil, err
	}
	disturbances := machine.This().Warnings() // before goscope's own work makes the machine busy
	l, err := lab.New(lab.Options{DSN: p.DSN})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err := l.Close(); err != nil {
			warn(err.Error())
		}
	}()
	open := p.createJournal
	if p.Resume != "" {
		open = p.resumeJournal
	}
	journal, err := open(ctx, l, disturbances)
	if err != nil {
		return nil, err
	}
	for _, warning := range journal.Warnings {
		warn(plaintext.Clean(warning))
	}
	runner := Runner{Lab: l, Journal: journal, Progress: progress, Secret: p.DSN}
	return journal.Set, cmp.Or(p.conclude(journal.Set, runner.Run(ctx)), journal.Close())
}

// conclude says how to go on with a run that is not whole.
func (p *planner) conclude(set *store.Set, err error) error {
	resume := "goscope overhead -resume " + plaintext.ShellPath(set.Name)
	if p.DSN != "" && hasSQLLeft(set) {
		resume += " -dsn URL"
	}
	failed := slices.DeleteFunc(slices.Clone(set.Measurements), func(m *store.Measurement) bool {
		return m.Failure == ""
	})
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("interrupted; what had finished is saved\nContinue with: %s", resume)
	case err == nil && len(failed) > 0:
		return fmt.Errorf("%d of %s failed; the first: %s\nTry again with: %s",
			len(failed), units.Plural(len(set.Measurements), "comparison"), strings.TrimSpace(failed[0].Failure),
			resume)
	}
	return err
}

func hasSQLLeft(set *store.Set) bool {
	return slices.ContainsFunc(set.Measurements, func(m *store.Measurement) bool {
		lacksSeries := m.Plain.Ending == "" || m.Controlled.Ending == "" && result.PacingDiffers(m)
		return m.Job.Workload.Name == "sql" && (lacksSeries || m.Job.Perf && m.Perf == nil)
	})
}

func (p *planner) createJournal(ctx context.Context, l *lab.Lab, disturbances []string) (*store.Journal, error) {
	jobs, warnings, err := p.jobs(ctx, l)
	if err != nil {
		return nil, err
	}
	set := store.NewSet(jobs)
	set.Machine, set.Warnings = new(machine.This().Describe()), slices.Concat(warnings, disturbances)
	set.UsersDatabase = p.DSN != ""
	path := p.Output
	if path == "" {
		path, err = newJournalPath()
		if err != nil {
			return nil, fmt.Errorf("%w\nName a file for the results with -o", err)
		}
	}
	journal, err := store.Create(path, set)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists already\nGive -o a new file, or continue a run with -resume", path)
	}
	return journal, err
}

// newJournalPath names a file, since a folder in .goscope would pass for the newest recording.
func newJournalPath() (string, error) {
	dir, err := recording.CreateDated(recording.DefaultRoot, fmt.Sprint("overhead-", os.Getpid()), time.Now())
	if err != nil {
		return "", err
	}
	return filepath.Clean(dir + ".jsonl"), os.Remove(dir)
}

func (p *planner) resumeJournal(ctx context.Context, l *lab.Lab, warnings []string) (*store.Journal, error) {
	journal, err := store.Resume(p.Resume)
	if err != nil {
		return nil, err
	}
	if here := machine.This().Describe().String(); journal.Machine != nil && journal.Machine.String() != here {
		warnings = append(warnings, "the run was resumed on another machine: "+here)
	}
	if journal.UsersDatabase && p.DSN == "" && hasSQLLeft(journal.Set) {
		warnings = append(warnings,
			"the run began with your database, and was resumed without -dsn, so sql goes on with a throwaway cluster")
	}
	err = p.checkPlan(ctx, l, journal.Set)
	for _, warning := range warnings {
		if err == nil && !slices.Contains(journal.Warnings, warning) {
			err = journal.Warn(warning)
		}
	}
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	return journal, nil
}

// checkPlan lets the first command line be repeated with -resume, but not changed.
func (p *planner) checkPlan(ctx context.Context, l *lab.Lab, saved *store.Set) error {
	if !p.SamePlan {
		return nil
	}
	jobs, _, err := p.jobs(ctx, l)
	if err == nil && !slices.Equal(jobs, saved.Jobs()) {
		return usageErrorf("these flags ask for other comparisons than %s has; -resume needs none of them", saved.Name)
	}
	return err
}
