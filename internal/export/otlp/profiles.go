package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/profiles"

	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
)

var traceTypes = []profile.Type{profile.CPU, profile.Wall, profile.Net, profile.Sync, profile.Syscall, profile.Sched}

// profiles sends those of a recording's files, then those that only its dump or its trace gives.
func (x *exporter) profiles(ctx context.Context, source *export.Source, out *outbox) error {
	w := &profileWriter{x: x, source: source, out: out, resource: x.resource(source), had: map[profile.Type]bool{}}
	if lone := source.LoneProfile(); lone != nil {
		return w.addFile(lone, lone.Type)
	}
	for _, kind := range recording.ProfileKinds {
		for file, err := range source.ProfilesOverTime(kind) {
			if err != nil {
				source.Warn("left out " + plaintext.Cause(err))
			}
			if file == nil {
				continue
			}
			if err := w.addFile(file, profile.Type(kind)); err != nil {
				return err
			}
		}
	}
	if dump, err := source.Dump(); err != nil {
		source.Warn("left out " + plaintext.Cause(err))
	} else if dump != nil && !w.had[dump.Type] {
		p := dump.Profile()
		if source.Manifest != nil {
			p.Start = source.Manifest.End
		}
		if err := w.add(p, 0); err != nil {
			return err
		}
	}
	if !source.HasTrace() {
		return nil
	}
	for _, t := range traceTypes {
		if err := w.addFromTrace(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

type profileWriter struct {
	x        *exporter
	source   *export.Source
	out      *outbox
	resource *resourcepb.Resource
	had      map[profile.Type]bool // from a file
}

// addFile makes a profile of each measure, as one of OTLP's has a single value for a sample.
func (w *profileWriter) addFile(file *profile.File, t profile.Type) error {
	w.had[t] = true
	for _, measure := range file.Measures() {
		if measure == "samples" && slices.Contains(file.Measures(), "cpu") {
			continue // Pyroscope turns a count of CPU samples into time, and would have it twice
		}
		p, err := file.Profile(t, measure)
		if err != nil {
			return err
		}
		isInUse := measure == profile.BytesInUse || measure == profile.ObjectsInUse
		if p.IsDifference() || isInUse && file.InUseIsDifference() {
			w.source.Warn(fmt.Sprintf("left out %s of the %s profile: it is a difference, which a backend would "+
				"take for an amount", p.Measure.Name, t))
			continue
		}
		began := w.source.ProcessStart()
		switch {
		case isInUse:
			p.Start, p.Duration = p.Start.Add(p.Duration), 0
		case p.Duration > 0 || t == profile.Goroutine || t == profile.Leak:
		case export.IsPlausible(began) && began.Before(p.Start): // all since the process started
			p.Start, p.Duration = began, p.Start.Sub(began)
		}
		if err := w.add(p, file.BytesPerSample()); err != nil {
			return err
		}
	}
	return nil
}

func (w *profileWriter) addFromTrace(ctx context.Context, t profile.Type) error {
	if w.had[t] {
		return nil
	}
	p, err := w.source.TraceProfile(ctx, session.ProfileQuery{Type: t})
	if errors.Is(err, profiles.ErrNoCPUSamples) {
		return nil
	} else if err != nil {
		return err
	}
	w.source.WarnAll(p.Warnings)
	return w.add(p, 0)
}

func (w *profileWriter) add(p *profile.Profile, bytesPerSample int64) error {
	if len(p.Samples) == 0 {
		return nil
	}
	head := profileHead{
		typ: p.Type, measure: p.Measure, duration: p.Duration, period: 1,
		periodType: profile.Measure{Name: string(p.Type), Unit: "count"},
	}
	var dated bool
	head.start, dated = w.x.startOf(w.source, p.Start, p.Duration)
	if !dated {
		w.source.Warn("it does not say when it was recorded, so its profiles are placed to end now")
	}
	switch p.Type {
	case profile.CPU:
		head.periodType, head.period = profile.Time(profile.CPU), int64(cmp.Or(p.Period, 10*time.Millisecond))
	case profile.Heap:
		head.periodType, head.period = profile.Measure{Name: "space", Unit: "bytes"}, max(1, bytesPerSample)
	case profile.Block, profile.Mutex, profile.Net, profile.Sync, profile.Syscall, profile.Sched:
		// All six call their measure "delay", and a backend adds up what has one name.
		head.measure.Name = string(p.Type) + "_" + p.Measure.Name
	}
	for samples := p.Samples; len(samples) > 0; {
		request, taken, err := head.request(w.resource, samples)
		if err != nil {
			return err
		}
		if err := w.out.sendMessage(request, 1); err != nil {
			return err
		}
		samples = samples[taken:]
	}
	return nil
}
