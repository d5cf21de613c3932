package timeline

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Item is a goroutine, a task, a region or a log. A region's ID is that of its task, and a log's is its category.
type Item struct {
	ID         uint64     `json:"id"`
	Start      trace.Time `json:"start_ns"`
	End        trace.Time `json:"end_ns"`
	Goroutine  uint64     `json:"goroutine"`
	Incomplete bool       `json:"incomplete"`

	data extent // a goroutine's tracks, or a log's message
}

// Search chooses items by when they lived and for how long. The zero value of a To or a Below is no limit.
type Search struct {
	From, To       trace.Time
	AtLeast, Below time.Duration
	ID             uint64 // if not 0
	Limit          int
}

// directory lists items in the order of their ends. Its pages are in the store, and only their bounds in memory.
type directory struct {
	pages []page
	data  []byte
	open  page
}

type page struct {
	extent
	count                      int64
	starts, ends, lengths, ids bounds
	hasIncomplete              bool
}

type bounds struct{ low, high int64 }

func (b *bounds) add(value int64, first bool) {
	if first {
		*b = bounds{value, value}
	}
	b.low, b.high = min(b.low, value), max(b.high, value)
}

const pageItems = 512

func (d *directory) add(s *store, item Item) {
	p, first := &d.open, d.open.count == 0
	previousEnd, incomplete := p.ends.high, uint64(0)
	if item.Incomplete {
		p.hasIncomplete, incomplete = true, 1
	}
	p.include(item, first)
	for _, n := range [...]uint64{
		uint64(int64(item.End) - previousEnd), uint64(item.End-item.Start)<<1 | incomplete, item.ID,
		item.Goroutine, uint64(item.data.offset), uint64(item.data.size),
	} {
		d.data = binary.AppendUvarint(d.data, n)
	}
	if p.count == pageItems {
		d.flush(s)
	}
}

func (p *page) include(item Item, first bool) {
	p.count++
	p.starts.add(int64(item.Start), first)
	p.ends.add(int64(item.End), first)
	p.lengths.add(int64(item.End-item.Start), first)
	p.ids.add(int64(item.ID), first)
}

func (d *directory) flush(s *store) {
	if d.open.count > 0 {
		d.open.extent = s.add(d.data)
		d.pages, d.open, d.data = append(d.pages, d.open), page{}, d.data[:0]
	}
}

// match reports whether some of a page's items may match, and whether all do.
func (q *Search) match(p *page) (some, all bool) {
	to, below, id := int64(q.To), int64(q.Below), int64(q.ID)
	to = cmp.Or(to, math.MaxInt64)
	byLength := q.AtLeast > 0 || below > 0
	below = cmp.Or(below, math.MaxInt64)
	some = p.starts.low <= to && p.ends.high >= int64(q.From) && p.lengths.high >= int64(q.AtLeast) &&
		p.lengths.low < below &&
		(id == 0 || p.ids.low <= id && id <= p.ids.high)
	all = p.starts.high <= to && p.ends.low >= int64(q.From) && p.lengths.low >= int64(q.AtLeast) &&
		p.lengths.high < below &&
		(id == 0 || p.ids == bounds{id, id}) && (!byLength || !p.hasIncomplete) // an incomplete one has no known length
	return some, all
}

// each visits the matches, and reports whether the visitor wanted all.
func (d *directory) each(s *store, q *Search, visit func(Item) bool) bool {
	var data []byte
	for i := range d.pages {
		if some, _ := q.match(&d.pages[i]); !some {
			continue
		}
		data = s.read(d.pages[i].extent, data)
		var end trace.Time
		for in := numbers(data); len(in) > 0; {
			end += trace.Time(in.next())
			length := in.next()
			item := Item{
				End: end, Start: end - trace.Time(length>>1), Incomplete: length&1 != 0, ID: in.next(),
				Goroutine: in.next(),
			}
			item.data = extent{int64(in.next()), uint32(in.next())}
			alone := page{hasIncomplete: item.Incomplete}
			alone.include(item, true)
			if _, all := q.match(&alone); all && !visit(item) {
				return false
			}
		}
	}
	return true
}
