// Calibrate checks 'goscope overhead' against known answers, and prints its
// figures as Markdown. Run it on a quiet machine:
//
//	go run ./bench/calibrate [-budget 10s] [-save DIR] null planted methods pacing matrix
//
// It exits with status 3 if a part misses its target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

var parts = map[string]func(*calibration, context.Context) error{
	"null":    (*calibration).null,
	"planted": (*calibration).planted,
	"methods": (*calibration).methods,
	"pacing":  (*calibration).pacing,
	"matrix":  (*calibration).matrix,
}

type calibration struct {
	lab      *lab.Lab
	settings plan.Settings
	trials   int
	saveDir  string
	missed   bool
}

func main() {
	c := &calibration{settings: plan.Settings{Rates: plan.DefaultRates, Precision: plan.DefaultPrecision}}
	flag.DurationVar(&c.settings.Budget, "budget", plan.DefaultBudget, "the time for each comparison")
	flag.DurationVar(&c.settings.Period, "period", 0,
		"the time under load between collections (default a third of a process's)")
	flag.IntVar(&c.trials, "trials", 0, "how many comparisons null and planted make (default 40 and 20)")
	flag.StringVar(&c.saveDir, "save", "", "keep each part's journal in this `folder`, and resume from it")
	flag.Parse()
	for _, name := range flag.Args() {
		if parts[name] == nil {
			exit(2, fmt.Errorf("there is no part %q", name))
		}
	}
	if flag.NArg() == 0 {
		exit(2, errors.New("name some parts: null, planted, methods, pacing, matrix"))
	}
	if err := c.run(flag.Args()); err != nil {
		exit(1, err)
	}
	if c.missed {
		exit(3, errors.New("a target was missed"))
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "calibrate:", err)
	os.Exit(status)
}

func (c *calibration) run(names []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("Measured on %v, with %v for each comparison.\n", machine.This().Describe(), c.settings.Budget)
	for _, warning := range machine.This().Warnings() {
		fmt.Printf("\nWarning: %s.\n", warning)
	}
	c.lab, err = lab.New(lab.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.lab.Close()) }()
	for _, name := range names {
		if err := parts[name](c, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// measure runs jobs the way that the command does, and fails if any of them does.
func (c *calibration) measure(ctx context.Context, name string, jobs []plan.Job) (*store.Set, error) {
	journal := store.Unsaved(store.NewSet(jobs))
	journal.Machine = new(machine.This().Describe())
	if c.saveDir != "" {
		var err error
		journal, err = openJournal(filepath.Join(c.saveDir, name+".jsonl"), journal.Set)
		if err != nil {
			return nil, err
		}
		defer journal.Close()
	}
	current := -1
	runner := measure.Runner{Lab: c.lab, Journal: journal, Progress: func(p measure.Progress) {
		if p.Job != current {
			current = p.Job
			left := p.Left.Round(time.Second)
			fmt.Fprintf(os.Stderr, "%s %d/%d: %v, about %v left\n", name, p.Job+1, len(jobs), jobs[p.Job], left)
		}
	}}
	if err := runner.Run(ctx); err != nil {
		return nil, err
	}
	for _, m := range journal.Measurements {
		if m.Failure != "" {
			return nil, fmt.Errorf("%v: %s", m.Job, m.Failure)
		}
	}
	return journal.Set, nil
}

func openJournal(path string, set *store.Set) (*store.Journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	journal, err := store.Create(path, set)
	if !errors.Is(err, fs.ErrExist) {
		return journal, err
	}
	journal, err = store.Resume(path)
	if err == nil && !slices.Equal(journal.Jobs(), set.Jobs()) {
		err = fmt.Errorf("%s holds other comparisons; give -save another folder", path)
		return nil, errors.Join(err, journal.Close())
	}
	return journal, err
}

// eachAlone judges every measurement as if it were the only one, which is the harder test of a verdict.
func eachAlone(set *store.Set) []*result.Result {
	var results []*result.Result
	for _, m := range set.Measurements {
		results = append(results, result.Analyse(&store.Set{Measurements: []*store.Measurement{m}}).Results...)
	}
	return results
}

func (c *calibration) target(met bool, text string) {
	c.missed = c.missed || !met
	fmt.Printf("\nTarget: %s. %s\n", text, map[bool]string{true: "Met.", false: "**Missed.**"}[met])
}

func tableHead(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func tableRow(cells ...any) {
	for _, cell := range cells {
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}
