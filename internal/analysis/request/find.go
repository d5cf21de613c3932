package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/spans"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
)

// Options adjust a search.
type Options struct {
	// Steps is how many of the path's longest steps to keep.
	Steps int
	// Progress, if set, is called before each pass over a trace of some size.
	Progress func(size int64) (update func(offset int64), done func())
}

// NotFoundError says that no recording has a span with the id, and what they have instead.
type NotFoundError struct{ message string }

func (e *NotFoundError) Error() string { return e.message }

// search is what has been learnt from the recordings so far.
type search struct {
	id   ID
	opts Options

	found    []*Recording
	warnings []string
	failures []error

	traces   int
	spans    int64
	from, to time.Time     // of the traces that have a wall clock
	ofSpan   tasks.TraceID // the trace, if the id proves to be a span's
}

// Find looks for a request in every recording. One that cannot be read is
// a warning, as long as another has the request.
func Find(ctx context.Context, recordings []*recording.Recording, id ID, opts Options) (*Request, error) {
	s := &search{id: id, opts: opts}
	for i, r := range recordings {
		if !r.HasTrace() {
			continue
		}
		if err := s.lookIn(ctx, r, i); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			s.failures = append(s.failures, fmt.Errorf("%s: %w", r.Name, err))
			s.warnings = append(s.warnings, fmt.Sprintf("%s: left out: %s", r.Name, plaintext.Cause(err)))
		}
	}
	if len(s.found) == 0 {
		return nil, s.notFound()
	}
	traceID, err := s.traceID()
	if err != nil {
		return nil, err
	}
	r := &Request{TraceID: traceID, Warnings: append([]string{}, s.warnings...)}
	r.plant(s.found)
	r.align()
	r.followPath(opts.Steps)
	return r, nil
}

// lookIn spends the pass that finds paths only on a trace that has the id.
func (s *search) lookIn(ctx context.Context, r *recording.Recording, index int) error {
	file, err := r.OpenTrace()
	if err != nil {
		return err
	}
	defer file.Close()
	progress := func() (func(int64), func()) {
		if s.opts.Progress == nil {
			return nil, func() {}
		}
		return s.opts.Progress(file.Size())
	}
	var all, wanted int64
	update, done := progress()
	info, err := spans.Each(ctx, file, r.TraceOptions(update), func() { all, wanted = 0, 0 }, func(ids tasks.SpanIDs) {
		all++
		if s.id.matches(ids.Trace) {
			wanted++
		} else if s.id.isSpan(ids.Span) {
			s.ofSpan = ids.Trace
		}
	})
	done()
	if err != nil {
		return err
	}
	s.traces, s.spans = s.traces+1, s.spans+all
	s.cover(info.Start, info.Duration)
	if wanted == 0 {
		if info.Cut {
			s.warnings = append(s.warnings, r.Name+": its trace is cut short, "+
				"and what is lost may have had spans of the request")
		}
		return nil
	}
	update, done = progress()
	spans, err := spans.Find(ctx, file, r.TraceOptions(update), r.CPUHz(), s.id.matches)
	done()
	if err != nil || len(spans.List) == 0 {
		return err
	}
	found := &Recording{Path: r.Name, Service: r.Name, Index: index, spans: spans}
	if m := r.Manifest; m != nil {
		found.Service, found.Host = cmp.Or(m.Service, r.Name), m.Host
	}
	s.found = append(s.found, found)
	for _, warning := range slices.Concat(r.Warnings, spans.Warnings) {
		s.warnings = append(s.warnings, r.Name+": "+warning)
	}
	return nil
}

func (s *search) cover(start time.Time, length time.Duration) {
	if start.IsZero() {
		return
	}
	if s.from.IsZero() || start.Before(s.from) {
		s.from = start
	}
	if end := start.Add(length); end.After(s.to) {
		s.to = end
	}
}

// traceID returns the longest form of the id, and fails if what was given fits several traces.
func (s *search) traceID() (id tasks.TraceID, err error) {
	id = s.found[0].spans.List[0].IDs.Trace
	for _, r := range s.found {
		for _, span := range r.spans.List {
			if other := tasks.TraceID(span.IDs.Trace); !same(id, other) {
				return id, fmt.Errorf("%s fits more than one trace, such as %s and %s\nGive all 32 digits", s.id, id,
					other)
			} else if isShort(id) {
				id = other
			}
		}
	}
	return id, nil
}

func (s *search) notFound() error {
	switch {
	case s.traces == 0 && len(s.failures) > 0:
		return s.failures[0]
	case s.traces == 0:
		return errors.New("a request can only be found in an execution trace, and the input has none\n" +
			"Record the services again, with the trace on")
	}
	cause := fmt.Sprintf("no span has the trace id %s, among %s in %s", s.id, units.Plural(s.spans, "span"),
		units.Plural(s.traces, "execution trace"))
	if !s.from.IsZero() {
		cause += fmt.Sprintf(" from %s to %s UTC", s.from.UTC().Format(time.DateTime),
			s.to.UTC().Add(time.Second-1).Format(time.DateTime))
	}
	if len(s.warnings) > 0 {
		cause += fmt.Sprintf(" (%s)", s.warnings[0])
	}
	advice := "Only spans that began during a recording are in it; " +
		"'goscope report -show tasks' lists the ids of the slowest"
	switch {
	case s.ofSpan != tasks.TraceID{}:
		advice = fmt.Sprintf("That is the id of a span; its trace is %s", s.ofSpan)
	case s.spans == 0:
		advice = "Spans are recorded once the TracerProvider is wrapped with " +
			"github.com/goscope/goscope/otelbridge; an anonymized zip has none"
	}
	return &NotFoundError{cause + "\n" + advice}
}
