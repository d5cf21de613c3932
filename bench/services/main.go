// Services scores goscope's reports on two services under load, each healthy and with one problem at a time.
// README.md says what is scored.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/goscope/goscope/bench/internal/trial"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	goscope := flag.String("goscope", "bin/goscope", "the `binary` to score")
	source := flag.String("source", "bench/services", "the `folder` that holds the services")
	dir := flag.String("dir", "", "keep recordings in this `folder`, and use those there (default: record afresh)")
	services := flag.String("service", "", "only these `services` (default: all)")
	problems := flag.String("problem", "", "only these `problems` (default: all)")
	modes := flag.String("mode", "run,attach", "these `modes`; plain records nothing, and prints what the client saw")
	runs := flag.Int("runs", 1, "the `number` of recordings of each case")
	verbose := flag.Bool("v", false, "say what is wrong under each case")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	}

	only := selection{trial.List(*services), trial.List(*problems), trial.List(*modes), *runs}
	cases, err := listCases(*source, only)
	if err != nil {
		return err
	}
	if *dir == "" {
		*dir = "bin/services"
		if err := os.RemoveAll(*dir); err != nil {
			return err
		}
	}
	r, err := newRecorder(*goscope, *dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return scoreAll(ctx, r, cases, *verbose)
}

// scoreAll goes on after a case that fails, so that one accident does not cost a round.
func scoreAll(ctx context.Context, r *recorder, cases []testCase, verbose bool) error {
	tally := trial.Tally{Verbose: verbose}
	for _, c := range cases {
		seen, err := r.record(ctx, c)
		if err == nil && c.mode == plainMode {
			fmt.Printf("%-40s %v\n", c, seen)
			continue
		}
		var got trial.Report
		if err == nil {
			got, err = trial.ReadReport(ctx, r.goscope, r.recording(c))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			tally.Fail(c.String(), err)
			continue
		}
		tally.Add(c.String(), c.mode, trial.Judge(c.Expectation, seen.Endpoints, got, c.mode == runMode), got)
	}
	return tally.Close()
}
