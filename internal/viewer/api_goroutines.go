package viewer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/format/trace"
)

// Members are a page of a group's goroutines, of Total that pass the filter.
type Members struct {
	Members []timeline.Member `json:"members"`
	Total   int               `json:"total"`
}

func (s *Server) members(ctx context.Context, one *subject, q *query) (*Members, error) {
	const mostSkipped = 1 << 20
	q.need("group", "limit")
	chosen := timeline.MemberQuery{
		Group: q.Get("group"), Window: one.windowOf(q), OnlyAlive: q.Has("alive"), Text: q.Get("text"),
		By: oneOf(q, "by", q.Get("by"), slices.Sorted(maps.Keys(timeline.MemberOrders))...), Rising: q.Has("rising"),
		Skip: int(q.number("skip", 0, mostSkipped)), Limit: int(q.number("limit", 1, maxItems)),
	}
	if q.err != nil {
		return nil, q.err
	}
	index, err := one.timelines.of(trace.Window{}).await(ctx)
	if err != nil {
		return nil, err
	}
	page, total, err := index.Members(ctx, chosen)
	return &Members{page, total}, err
}

// Dumped is what a dump tells of one goroutine besides its stack.
type Dumped struct {
	ID     uint64        `json:"id"`
	Parent uint64        `json:"parent,omitempty"`
	Wait   time.Duration `json:"wait_ns,omitempty"`
}

// dumped lists the goroutines that are alike with one.
func (s *Server) dumped(_ context.Context, one *subject, q *query) ([]Dumped, error) {
	q.need("id")
	id := uint64(q.number("id", 1, maxID))
	if q.err != nil {
		return nil, q.err
	}
	group := one.stackGroupOf(id)
	if group == nil {
		return nil, fmt.Errorf("goroutine %d: %w", id, timeline.ErrNotFound)
	}
	var alike []Dumped
	for _, g := range group.Each {
		alike = append(alike, Dumped{g.ID, g.Parent, g.Wait})
	}
	return alike, nil
}

func (one *subject) stackGroupOf(id uint64) *digest.StackGroup {
	whole, err := one.whole()
	if err != nil { // the report tells it
		return nil
	}
	for _, stacks := range []*digest.Stacks{whole.Leaks, whole.Stacks} {
		for i := 0; stacks != nil && i < len(stacks.Groups); i++ {
			for _, g := range stacks.Groups[i].Each {
				if g.ID == id {
					return &stacks.Groups[i]
				}
			}
		}
	}
	return nil
}
