package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/render"
)

func (a *app) measureOverhead(ctx context.Context, cmd *cli.Command, out overheadOutputs) (err error) {
	request, err := overheadRequestOf(cmd)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	disturbances := machine.This().Warnings() // before goscope's own work makes the machine busy
	dsn := request.dsn()
	l, err := lab.New(lab.Options{DSN: dsn})
	if err != nil {
		return err
	}
	defer func() {
		if err := l.Close(); err != nil {
			a.warn(err.Error())
		}
	}()
	journal, err := openJournal(ctx, &request, l, disturbances)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, journal.Close()) }()
	for _, warning := range journal.Warnings {
		a.warn(plaintext.Clean(warning))
	}

	progress, done := a.overheadProgress(journal.Set)
	runner := measure.Runner{Lab: l, Journal: journal, Progress: progress, Secret: dsn}
	runErr := runner.Run(ctx)
	done()
	r, err := a.writeOverhead(out, []*store.Set{journal.Set}, len(journal.Warnings))
	resume := "goscope overhead -resume " + plaintext.ShellPath(journal.Name)
	if dsn != "" && hasSQLLeft(journal.Set) {
		resume += " -dsn URL"
	}
	failed := slices.DeleteFunc(slices.Clone(journal.Measurements), func(m *store.Measurement) bool { return m.Failure == "" })
	switch {
	case errors.Is(runErr, context.Canceled):
		return fmt.Errorf("interrupted; what had finished is saved\nContinue with: %s", resume)
	case runErr != nil:
		return runErr
	case err != nil:
		return fmt.Errorf("%w\nThe results are saved in %s", err, plaintext.ShellPath(journal.Name))
	case len(failed) > 0:
		return fmt.Errorf("%d of %s failed; the first: %s\nTry again with: %s",
			len(failed), units.Plural(len(journal.Measurements), "comparison"), cleanLines(failed[0].Failure), resume)
	}
	if !cmd.IsSet("o") && !cmd.IsSet("resume") {
		fmt.Fprintf(a.stderr, "\nSaved. For more: goscope overhead -show all -html overhead.html -results %s\n", plaintext.ShellPath(journal.Name))
	}
	return overheadGate(out, r)
}

// cleanLines is plaintext.Clean that keeps the lines of a compiler's message or a panic apart.
func cleanLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = plaintext.Clean(lines[i])
	}
	return strings.Join(lines, "\n")
}

func openJournal(ctx context.Context, request *overheadRequest, l *lab.Lab, disturbances []string) (*store.Journal, error) {
	cmd, here := request.cmd, machine.This().Describe()
	if cmd.IsSet("resume") {
		journal, err := store.Resume(cmd.String("resume"))
		if err != nil {
			return nil, err
		}
		if journal.Machine != nil && journal.Machine.String() != here.String() {
			disturbances = append(disturbances, "the run was resumed on another machine: "+here.String())
		}
		if journal.UsersDatabase && request.dsn() == "" && hasSQLLeft(journal.Set) {
			disturbances = append(disturbances, "the run began with your database, and was resumed without -dsn, so sql goes on with a throwaway cluster")
		}
		if err := continueJournal(ctx, request, l, journal, disturbances); err != nil {
			_ = journal.Close() // err says more
			return nil, err
		}
		return journal, nil
	}
	jobs, warnings, err := request.plan(ctx, l)
	if err != nil {
		return nil, err
	}
	set := store.NewSet(jobs)
	set.Machine, set.Warnings = &here, slices.Concat(warnings, disturbances)
	set.UsersDatabase = request.dsn() != ""
	path := cmd.String("o")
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

func hasSQLLeft(set *store.Set) bool {
	return slices.ContainsFunc(set.Measurements, func(m *store.Measurement) bool {
		left := m.Plain.Ending == "" || m.Controlled.Ending == "" && result.PacingDiffers(m) || m.Job.Perf && m.Perf == nil
		return left && m.Job.Workload.Name == "sql"
	})
}

// continueJournal lets the first command line be repeated with -resume, but not changed.
func continueJournal(ctx context.Context, request *overheadRequest, l *lab.Lab, journal *store.Journal, warnings []string) error {
	if slices.ContainsFunc(planFlags(request.cmd), request.cmd.IsSet) {
		jobs, _, err := request.plan(ctx, l)
		if err != nil {
			return err
		}
		if !slices.Equal(jobs, journal.Jobs()) {
			return usageErrorf(request.cmd, "these flags ask for other comparisons than %s has; -resume needs none of them", journal.Name)
		}
	}
	for _, warning := range warnings {
		if slices.Contains(journal.Warnings, warning) {
			continue
		}
		if err := journal.Warn(warning); err != nil {
			return err
		}
	}
	return nil
}

// newJournalPath names a file, since a folder in .goscope would pass for the newest recording.
func newJournalPath() (string, error) {
	dir, err := recording.CreateDated(recording.DefaultRoot, fmt.Sprint("overhead-", os.Getpid()), time.Now())
	if err != nil {
		return "", err
	}
	return filepath.Clean(dir + ".jsonl"), os.Remove(dir)
}

// overheadProgress keeps a line of status on a terminal, and lists above it the comparisons that have ended.
func (a *app) overheadProgress(set *store.Set) (update func(measure.Progress), done func()) {
	const eraseLine = "\r\x1b[K"
	width := terminalOf(a.stderr).Width
	if width == 0 || os.Getenv("TERM") == "dumb" {
		return nil, func() {}
	}
	listed := 0
	update = func(p measure.Progress) {
		for ; listed < p.Job; listed++ {
			ended := result.Analyse(&store.Set{Measurements: set.Measurements[listed : listed+1]})
			for _, r := range ended.Results {
				fmt.Fprintf(a.stderr, "%s%s: %s\n", eraseLine, plaintext.Clean(r.Raw.Job.String()), render.ChangeText(r.Wall))
			}
		}
		status := fmt.Sprintf("%d/%d  about %v left  %v: %s", p.Job+1, len(set.Measurements), p.Left.Round(time.Second), set.Measurements[p.Job].Job, p.Doing)
		fmt.Fprint(a.stderr, eraseLine, runewidth.Truncate(plaintext.Clean(status), width-1, "…"))
	}
	return update, func() {
		fmt.Fprint(a.stderr, eraseLine)
		if listed > 0 {
			fmt.Fprintln(a.stderr)
		}
	}
}
