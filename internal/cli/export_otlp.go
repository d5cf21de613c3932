package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/otlp"
	"github.com/goscope/goscope/internal/export/otlp/wire"
)

var otlpFormat = exportFormat{
	about: `OpenTelemetry: tasks and regions as spans, runtime metrics, and profiles
(experimental in OTLP). -o is a server's URL, or a file for JSON lines.
Without it, the OTEL_EXPORTER_OTLP_* variables say where to send.`,
	examples: []string{
		"goscope export -format otlp -o http://localhost:4318",
		"goscope export -format otlp -signals traces -o spans.jsonl",
	},
	flags: func() []cli.Flag {
		return append([]cli.Flag{&listFlag{
			Name: "signals", Value: join(wire.Signals, ","), Usage: "otlp: the `list` of what to export; profiles are experimental",
		}}, deployFlags()...)
	},
	write: (*exportRun).otlp,
}

type otlpExport struct {
	*exportRun
	exporter *otlp.Exporter
	sources  []*export.Source
	signals  []wire.Signal
	// profilesOptional says that nobody asked for them by name, so a server may lack them.
	profilesOptional bool
}

func (run *exportRun) otlp(ctx context.Context) error {
	cmd, target := run.cmd, run.target
	chosen, err := choices(cmd, "signals", wire.Signals...)
	if err != nil {
		return err
	}
	switch {
	case cmd.IsSet("o") && target == "":
		return usageErrorf(cmd, "-o is empty")
	case regexp.MustCompile(`^[\w.-]{2,}:\d+(/|$)`).MatchString(target):
		return usageErrorf(cmd, "-o looks like a server's address: put http:// or https:// before it, or ./ for a file")
	}
	x := &otlpExport{exportRun: run, profilesOptional: !cmd.IsSet("signals")}
	x.signals = slices.DeleteFunc(slices.Clone(wire.Signals), func(s wire.Signal) bool { return !slices.Contains(chosen, s) })
	x.exporter, err = otlp.New(os.Getenv)
	if err != nil {
		return &exitError{exitUsage, err}
	}
	var client *wire.Client
	if target == "" || strings.Contains(target, "://") {
		client, err = wire.NewClient(target, x.signals, os.Getenv, x.warnOnce(""))
		if err != nil {
			return &exitError{exitUsage, err}
		}
		defer client.Close()
	}
	x.sources, err = run.sources(ctx)
	if err != nil {
		return err
	}
	if client == nil {
		return x.toFile(ctx)
	}
	return x.toServer(ctx, client)
}

func (x *otlpExport) toFile(ctx context.Context) error {
	var written []string
	_, err := x.stream(func(w io.Writer) error {
		var unreadable error
		file := wire.NewFile(w)
		for _, signal := range x.signals {
			outcome := x.exporter.Export(ctx, signal, x.sources, file)
			if outcome.Stopped != nil {
				return outcome.Stopped
			}
			unreadable = cmp.Or(unreadable, outcome.Unreadable)
			if outcome.Accepted > 0 {
				written = append(written, otlpItems(signal, outcome.Accepted))
			}
		}
		if len(written) == 0 {
			return cmp.Or(unreadable, x.nothingToExport())
		}
		return nil
	})
	if err == nil {
		x.sayWritten(join(written, ", "))
	}
	return err
}

// toServer tries every signal, whatever became of the others.
func (x *otlpExport) toServer(ctx context.Context, client *wire.Client) error {
	var failures []error
	var unreadable error
	var accepted int64
	for _, signal := range x.signals {
		outcome := x.exporter.Export(ctx, signal, x.sources, client)
		if outcome.Accepted > 0 {
			x.sayf("sent %s to %s", otlpItems(signal, outcome.Accepted), client.Address(signal))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		said := strings.Join(outcome.Messages, "; ")
		if outcome.Rejected > 0 {
			failures = append(failures, fmt.Errorf("the server rejected %s of %s: %s\nSee its log; sending them again would not help",
				units.Count(outcome.Rejected), otlpItems(signal, outcome.Accepted+outcome.Rejected), cmp.Or(said, "it gave no reason")))
		} else if said != "" {
			x.warn(client.Address(signal) + ": " + said)
		}
		failure, _ := errors.AsType[*wire.Failure](outcome.Stopped)
		switch {
		case outcome.Stopped == nil:
		case outcome.Accepted > 0:
			failures = append(failures, fmt.Errorf("the rest of the %s were not sent: %w", signal, outcome.Stopped))
		case signal == wire.Profiles && x.profilesOptional && accepted > 0 && failure != nil && failure.Kind == wire.Unsupported:
			x.warn("left out the profiles, which are experimental in OTLP: " + plaintext.Cause(failure))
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
		x.warn(plaintext.Cause(failure))
	}
	return failures[0]
}

func (x *otlpExport) nothingToExport() error {
	return fmt.Errorf("the input has nothing to export as %s\nSpans need tasks or regions in a trace; 'goscope run' records metrics and profiles", join(x.signals, " or "))
}

func otlpItems(signal wire.Signal, n int64) string {
	switch signal {
	case wire.Traces:
		return units.Plural(n, "span")
	case wire.Metrics:
		return units.Plural(n, "data point")
	}
	return units.Plural(n, "profile") + " (experimental)"
}
