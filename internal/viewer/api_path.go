package viewer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// path gives the goroutines on the critical path of a task, or else of the program in a window.
func (s *Server) path(ctx context.Context, one *subject, q *query) (*critical.Goroutines, error) {
	if q.Has("task") {
		path, err := s.taskPath(ctx, one, q)
		if err != nil {
			return nil, err
		}
		return &path.Goroutines, nil
	}
	choice := reportChoice{window: one.windowOf(q), goroutines: true}
	if q.err != nil {
		return nil, q.err
	}
	r, err := s.chosenReport(ctx, one, choice)
	if err != nil {
		return nil, err
	}
	if r.Summary == nil || r.Path == nil {
		return nil, errors.New("there is no critical path; the overview says why")
	}
	return &r.Path.Goroutines, nil
}

type taskKey struct {
	*subject
	id trace.TaskID
}

func (s *Server) taskPath(ctx context.Context, one *subject, q *query) (*critical.Path, error) {
	q.need("task")
	query := reportChoice{goroutines: true}.query()
	query.Task = trace.TaskID(q.number("task", 1, maxID))
	// The whole report leaves the index, with which only the task's part of the trace is read.
	if _, err := one.whole(); err != nil || q.err != nil {
		return nil, cmp.Or(q.err, err)
	}
	return cached(ctx, s.answers, taskKey{one, query.Task}, func() (*critical.Path, error) {
		return one.TaskPath(ctx, query)
	})
}

// Waterfall is one task, along its critical path.
type Waterfall struct {
	Name     string        `json:"name"`
	Start    trace.Time    `json:"start_ns"`
	Duration time.Duration `json:"duration_ns"`
	Legs     []ListedLeg   `json:"legs"`
}

// ListedLeg has the lines around a leg's, if the source is at hand.
type ListedLeg struct {
	critical.Leg
	Source []ListingLine `json:"source,omitempty"`
}

// task serves only the source around the lines on a task's path.
func (s *Server) task(ctx context.Context, one *subject, q *query) (*Waterfall, error) {
	path, err := s.taskPath(ctx, one, q)
	if err != nil {
		return nil, err
	}
	w := &Waterfall{Name: path.Name, Start: path.From, Duration: path.Duration, Legs: []ListedLeg{}}
	code := source.Finder{Built: one.Built()}
	for _, leg := range path.Legs {
		w.Legs = append(w.Legs, ListedLeg{*leg, linesAround(leg.Place, &code)})
	}
	return w, nil
}

func linesAround(at stack.Place, code *source.Finder) (lines []ListingLine) {
	const margin = 6
	function := code.Find(stack.Frame{Func: at.Func, File: at.File, Line: at.Line})
	if function == nil {
		return nil
	}
	for i, text := range function.Lines {
		if number := function.First + int64(i); at.Line-margin <= number && number <= at.Line+margin {
			lines = append(lines, ListingLine{Number: number, Text: text})
		}
	}
	return lines
}
