package timeline

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Member is a goroutine of a group, within a window.
type Member struct {
	ID    uint64     `json:"id"`
	Start trace.Time `json:"start_ns"`
	End   trace.Time `json:"end_ns"`
	// Alive says that it had not exited at the window's end.
	Alive bool `json:"alive"`
	// Times has one for each class.
	Times []time.Duration `json:"times_ns"`
	// Last is its last span, and At is where that began.
	Last Span        `json:"last"`
	At   stack.Place `json:"at"`
}

// MemberOrder is what members can be sorted by.
type MemberOrder string

// MemberOrders give a member's value in each order. The first three need only the directory.
var MemberOrders = map[MemberOrder]func(*Member) time.Duration{
	"id":       func(m *Member) time.Duration { return time.Duration(m.ID) },
	"start":    func(m *Member) time.Duration { return m.Start },
	"lived":    func(m *Member) time.Duration { return m.End - m.Start },
	"running":  func(m *Member) time.Duration { return m.Times[Running] + m.Times[Collecting] },
	"runnable": func(m *Member) time.Duration { return m.Times[Runnable] },
	"syscall":  func(m *Member) time.Duration { return m.Times[InSyscall] },
	"blocked":  func(m *Member) time.Duration { return m.Times[OnNetwork] + m.Times[OnGoroutine] + m.Times[Resting] },
	"since":    func(m *Member) time.Duration { return m.End - m.Last.Start },
}

// MemberQuery chooses a page of a group's goroutines.
type MemberQuery struct {
	Group  string
	Window trace.Window
	// OnlyAlive and Text filter them. The text is an id, or part of the last state or function.
	OnlyAlive bool
	Text      string
	By        MemberOrder
	Rising    bool
	Skip      int
	Limit     int
}

// Members returns that page, and how many pass the filter.
func (x *Index) Members(ctx context.Context, q MemberQuery) (page []Member, total int, err error) {
	window := trace.Window{From: q.Window.From, To: min(q.Window.Bounded().To, x.Duration)}
	// Reading the tracks of millions takes seconds, so it is left to those on the page where it can be.
	needsTracks := q.Text != "" || q.By != "id" && q.By != "start" && q.By != "lived"
	var best tally.Top[Item]
	for item := range x.items(Goroutines, q.Group, Search{From: window.From, To: window.To}) {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		m := memberOf(item, window)
		if q.OnlyAlive && !m.Alive {
			continue
		}
		if needsTracks {
			x.readTracks(&m, item)
		}
		if !m.mentions(q.Text) {
			continue
		}
		total++
		rank := tally.Rank{Length: MemberOrders[q.By](&m), Start: trace.Time(m.ID)}
		if q.Rising {
			rank.Length = -rank.Length
		}
		if best.Wants(rank) {
			best.Add(q.Skip+q.Limit, rank, item)
		}
	}
	items := tally.Best(&best, q.Skip+q.Limit, func(item *Item) Item { return *item })
	page = []Member{}
	for _, item := range items[min(q.Skip, len(items)):] {
		m := memberOf(item, window)
		x.readTracks(&m, item)
		page = append(page, m)
	}
	return page, total, x.store.err()
}

func memberOf(item Item, window trace.Window) Member {
	return Member{
		ID: item.ID, Start: window.Clamp(item.Start), End: window.Clamp(item.End),
		Alive: item.Incomplete || item.End > window.To,
	}
}

func (x *Index) readTracks(m *Member, item Item) {
	states := x.actorOf(item, "").states
	for _, sum := range states.sums(x.store, trace.Window{From: m.Start, To: m.End}) {
		m.Times = append(m.Times, time.Duration(sum))
	}
	if records, i, err := x.spanAt(states, max(m.Start, m.End-1)); err == nil {
		r := records[i]
		m.Last = Span{Start: max(r.time, m.Start), End: m.End, Class: classOfSpan[r.tag], Label: x.label(r)}
		m.At = x.symbols.Stack(trace.StackID(r.stack)).Place()
	}
	m.Last.Start = cmp.Or(m.Last.Start, m.Start)
}

func (m *Member) mentions(text string) bool {
	return text == "" || text == strconv.FormatUint(m.ID, 10) ||
		strings.Contains(strings.ToLower(m.Last.Label+" "+m.At.String()), strings.ToLower(text))
}

// GroupOf returns the group of a goroutine, and when that lived.
func (x *Index) GroupOf(id uint64) (string, Item, error) {
	g, err := x.goroutine(id)
	if err != nil {
		return "", Item{}, err
	}
	return g.group, g.Item, nil
}
