// Calibrate checks 'goscope overhead' against known answers, and prints its
// figures as Markdown. Run it on a quiet machine:
//
//	go run ./bench/calibrate [-budget 10s]  null planted methods pacing matrix
//
// It exits with status 3 if a part misses its target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

var parts = map[string]func(*calibration){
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

	missed bool
}

func main() {
	c := &calibration{settings: plan.Settings{Rates: plan.DefaultRates, Precision: plan.DefaultPrecision}}
	flag.DurationVar(&c.settings.Budget, "budget", plan.DefaultBudget, "the time for each comparison")
	flag.DurationVar(&c.settings.Period, "period", 0,
		"the time under load between collections (default a third of a process's)")
	flag.IntVar(&c.trials, "trials", 0, "how many comparisons null and planted make (default 40 and 20)")

	flag.Parse()
	for _, name := range flag.Args() {
		if parts[name] == nil {
			exit(2, fmt.Errorf("there is no part %q", name))
		}
	}
	if flag.NArg() == 0 {
		exit(2, errors.New("name some parts: null, planted, methods, pacing, matrix"))
	}
	c.run(flag.Args())
	if c.missed {
		exit(3, errors.New("a target was missed"))
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "calibrate:", err)
	os.Exit(status)
}

// check may exit at any point, since the lab cleans up however its process ends.
func check(err error) {
	if err != nil {
		exit(1, err)
	}
}

func (c *calibration) run(names []string) {
	fmt.Printf("Measured on %v, with %v for each comparison.\n", machine.This().Describe(), c.settings.Budget)
	for _, warning := range machine.This().Warnings() {
		fmt.Printf("\nWarning: %s.\n", warning)
	}
	var err error
	c.lab, err = lab.New(lab.Options{})
	check(err)
	for _, name := range names {
		parts[name](c)
	}
	check(c.lab.Close())
}

// measure runs jobs the way that the command does, and fails if any of them does.
func (c *calibration) measure(name string, jobs []plan.Job) *store.Set {
	journal := store.Unsaved(store.NewSet(jobs))
	current := -1
	runner := measure.Runner{Lab: c.lab, Journal: journal, Progress: func(p measure.Progress) {
		if p.Job != current {
			current = p.Job
			left := p.Left.Round(time.Second)
			fmt.Fprintf(os.Stderr, "%s %d/%d: %v, about %v left\n", name, p.Job+1, len(jobs), jobs[p.Job], left)
		}
	}}
	check(runner.Run(context.Background()))
	for _, m := range journal.Measurements {
		if m.Failure != "" {
			exit(1, fmt.Errorf("%s: %v: %s", name, m.Job, m.Failure))
		}
	}
	return journal.Set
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
