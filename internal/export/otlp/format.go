// Package otlp turns recordings into OpenTelemetry's spans, metrics and profiles.
// docs/reference/export-otlp.md describes them.
package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/otlp/wire"
)

type delivery struct {
	*export.Job
	exporter *exporter
	signals  []wire.Signal
	// named says that the user chose the signals. Otherwise a server may lack profiles.
	named bool
}

// New returns the export of some signals, or of all if none is named, to a server or a file.
func New(job *export.Job, named []wire.Signal, getenv func(string) string) (export.Func, error) {
	if regexp.MustCompile(`^[\w.-]{2,}:\d+(/|$)`).MatchString(job.Target) {
		return nil, errors.New("-o looks like a server's address: put http:// or https:// before it, or ./ for a file")
	}
	exporter, err := newExporter(getenv)
	if err != nil {
		return nil, err
	}
	x := &delivery{Job: job, exporter: exporter, named: len(named) > 0}
	x.signals = slices.DeleteFunc(slices.Clone(wire.Signals), func(s wire.Signal) bool {
		return x.named && !slices.Contains(named, s)
	})
	if job.Target != "" && !strings.Contains(job.Target, "://") {
		return x.toFile, nil
	}
	client, err := wire.NewClient(job.Target, x.signals, getenv, job.WarnOnce(""))
	return func(ctx context.Context, inputs []string) error { return x.toServer(ctx, inputs, client) }, err
}

func (x *delivery) toFile(ctx context.Context, inputs []string) error {
	sources, err := x.OpenAll(ctx, inputs)
	if err != nil {
		return err
	}
	var written []string
	_, err = x.Stream(func(w io.Writer) error {
		var unreadable error
		file := wire.NewFile(w)
		for _, signal := range x.signals {
			outcome := x.exporter.Export(ctx, signal, sources, file)
			if outcome.Stopped != nil {
				return outcome.Stopped
			}
			unreadable = cmp.Or(unreadable, outcome.Unreadable)
			if outcome.Accepted > 0 {
				written = append(written, items(signal, outcome.Accepted))
			}
		}
		if len(written) == 0 {
			return cmp.Or(unreadable, x.nothingToExport())
		}
		return nil
	})
	if err == nil {
		x.SayWritten(strings.Join(written, ", "))
	}
	return err
}

// toServer tries every signal, whatever became of the others.
func (x *delivery) toServer(ctx context.Context, inputs []string, client *wire.Client) error {
	defer client.Close()
	sources, err := x.OpenAll(ctx, inputs)
	if err != nil {
		return err
	}
	var failures []error
	var unreadable error
	var accepted int64
	for _, signal := range x.signals {
		outcome := x.exporter.Export(ctx, signal, sources, client)
		if outcome.Accepted > 0 {
			x.Say("sent " + items(signal, outcome.Accepted) + " to " + client.Address(signal))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if said := strings.Join(outcome.Messages, "; "); outcome.Rejected > 0 {
			failures = append(failures, fmt.Errorf(
				"the server rejected %s of %s: %s\nSee its log; sending them again would not help",
				units.Count(outcome.Rejected), items(signal, outcome.Accepted+outcome.Rejected),
				cmp.Or(said, "it gave no reason")))
		} else if said != "" {
			x.Warn(client.Address(signal) + ": " + said)
		}
		failure, refused := errors.AsType[*wire.Failure](outcome.Stopped)
		optional := signal == wire.Profiles && !x.named && accepted > 0
		switch {
		case outcome.Stopped == nil:
		case outcome.Accepted > 0:
			failures = append(failures, fmt.Errorf("the rest of the %s were not sent: %w", signal, outcome.Stopped))
		case optional && refused && failure.Kind == wire.Unsupported:
			x.Warn("left out the profiles, which are experimental in OTLP: " + plaintext.Cause(failure))
		default:
			failures = append(failures, fmt.Errorf("the %s were not sent: %w", signal, outcome.Stopped))
		}
		accepted, unreadable = accepted+outcome.Accepted, cmp.Or(unreadable, outcome.Unreadable)
	}
	if len(failures) == 0 {
		if accepted == 0 {
			return cmp.Or(unreadable, x.nothingToExport())
		}
		return nil
	}
	for _, failure := range failures[1:] {
		x.Warn(plaintext.Cause(failure))
	}
	return failures[0]
}

func (x *delivery) nothingToExport() error {
	return fmt.Errorf("the input has nothing to export as %s\n"+
		"Spans need tasks or regions in a trace; 'goscope run' records metrics and profiles",
		plaintext.Join(x.signals, " or "))
}

func items(signal wire.Signal, n int64) string {
	switch signal {
	case wire.Traces:
		return units.Plural(n, "span")
	case wire.Metrics:
		return units.Plural(n, "data point")
	}
	return units.Plural(n, "profile") + " (experimental)"
}
