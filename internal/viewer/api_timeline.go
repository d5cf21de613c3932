package viewer

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/format/trace"
)

// Progress has the index once it is ready. Until then it may have a part, and a view then shows only its beginning.
type Progress struct {
	Done  float64         `json:"done"`
	Index *timeline.Index `json:"index,omitempty"`
	Part  *timeline.Index `json:"part,omitempty"`
}

func (s *Server) timeline(ctx context.Context, one *subject, _ *query) (Progress, error) {
	soon, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	whole := one.timelines.of(trace.Window{})
	index, err := whole.await(soon)
	if !errors.Is(err, context.DeadlineExceeded) {
		return Progress{Done: 1, Index: index}, err
	}
	part, _ := one.timelines.of(one.PartAt(0)).await(soon)
	return Progress{Done: whole.read.Load().(float64), Part: part}, nil
}

// indexFor waits for an index that has a time, unless the query has a fault.
func (one *subject) indexFor(ctx context.Context, q *query, at trace.Time) (*timeline.Index, error) {
	if q.err != nil {
		return nil, q.err
	}
	whole := one.timelines.of(trace.Window{})
	select {
	case <-whole.done:
		return whole.index, whole.err
	default:
		return one.timelines.of(one.PartAt(at)).await(ctx)
	}
}

// Limits on what one request may cost.
const (
	maxWidth = 8192
	maxRows  = 200
	maxItems = 10_000
)

// RowData is a track in a view: one of the index, or a goroutine's flame chart, or none that the trace has.
type RowData struct {
	*timeline.Row
	Calls []CallBar `json:"calls,omitzero"`
}

func (s *Server) rows(ctx context.Context, one *subject, q *query) ([]RowData, error) {
	q.need("from", "to", "width", "ids")
	w, ids := one.windowOf(q), q.list("ids")
	view := timeline.View{From: w.From, To: w.To, Width: int(q.number("width", 1, maxWidth))}
	if len(ids) > maxRows || time.Duration(view.Width) > w.Length() {
		q.failf("ask for at most %d ids, and for pixels of at least a nanosecond", maxRows)
	}
	index, err := one.indexFor(ctx, q, w.From)
	if err != nil {
		return nil, err
	}
	rows := make([]RowData, len(ids))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(ids) && ctx.Err() == nil; i++ {
		workers.Go(func() (err error) {
			rows[i], err = one.row(index, ids[i], view)
			return err
		})
	}
	return rows, workers.Wait()
}

func (one *subject) row(index *timeline.Index, id string, view timeline.View) (RowData, error) {
	if goroutine, isCalls := strings.CutPrefix(id, "c"); isCalls {
		return one.callsRow(goroutine, view)
	}
	row, err := index.Row(id, view)
	// A link may name a goroutine of another trace, and the other rows should still show.
	if errors.Is(err, timeline.ErrNotFound) {
		return RowData{}, nil
	}
	return RowData{Row: row}, err
}

// Items are some of those that match.
type Items struct {
	Items []timeline.Item `json:"items"`
	More  bool            `json:"more"`
}

func (s *Server) items(ctx context.Context, one *subject, q *query) (*Items, error) {
	q.need("name", "limit")
	list, w := oneOf(q, "list", q.Get("list"), timeline.Goroutines, timeline.Tasks, timeline.Regions), q.window()
	search := timeline.Search{
		From: w.From, To: w.To, AtLeast: q.time("at_least"), Below: q.time("below"),
		Limit: int(q.number("limit", 1, maxItems)),
	}
	index, err := one.indexFor(ctx, q, w.From)
	if err != nil {
		return nil, err
	}
	items, more, err := index.Find(list, q.Get("name"), search)
	return &Items{items, more}, err
}

// SpanAnswer has no span where a track has a gap.
type SpanAnswer struct {
	Span *timeline.Detail `json:"span,omitempty"`
}

func (s *Server) span(ctx context.Context, one *subject, q *query) (*SpanAnswer, error) {
	q.need("id", "at")
	at := q.time("at")
	index, err := one.indexFor(ctx, q, at)
	if err != nil {
		return nil, err
	}
	detail, err := index.Detail(q.Get("id"), at)
	if errors.Is(err, timeline.ErrNotFound) {
		return new(SpanAnswer), nil
	}
	return &SpanAnswer{detail}, err
}

// near gives a time in the span that a key should select next.
func (s *Server) near(ctx context.Context, one *subject, q *query) (trace.Time, error) {
	q.need("id", "at")
	at := q.time("at")
	index, err := one.indexFor(ctx, q, at)
	if err != nil {
		return 0, err
	}
	return index.Near(q.Get("id"), at, q.Has("before"))
}

// ExampleAnswer has no example if no span is like the one asked for.
type ExampleAnswer struct {
	Example *timeline.Example `json:"example,omitempty"`
}

func (s *Server) example(ctx context.Context, one *subject, q *query) (*ExampleAnswer, error) {
	q.need("from", "to")
	if q.Has("caller") {
		return one.callExample(q)
	}
	w := q.window()
	like := timeline.Likeness{
		From: w.From, To: w.To, Class: timeline.Classes,
		Func: q.Get("func"), Line: q.number("line", 0, maxID), HoldsLock: q.Has("holds"),
		Track: oneOf(q, "track", q.Get("track"), "", timeline.CyclesTrack, timeline.PausesTrack),
	}
	if q.Has("class") {
		like.Class = timeline.Class(q.number("class", 0, int64(timeline.Classes)))
	}
	index, err := one.indexFor(ctx, q, w.From+w.Length()/2)
	if err != nil {
		return nil, err
	}
	found, err := index.Example(like)
	return &ExampleAnswer{found}, err
}
