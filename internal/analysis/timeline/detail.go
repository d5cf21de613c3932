package timeline

import (
	"fmt"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Detail is one whole span, with what a click on it should tell.
type Detail struct {
	Span
	Group      string        `json:"group,omitempty"`
	Region     string        `json:"region,omitempty"`
	StartStack []stack.Place `json:"start_stack"`
	EndStack   []stack.Place `json:"end_stack"`
	// Waker ended this wait, or the one before this run. It may be the goroutine's creator.
	Waker *Link `json:"waker,omitempty"`
	// Woke, Logs and Samples are the first few within the span.
	Woke    []Link   `json:"woke"`
	Logs    []Log    `json:"logs"`
	Samples []Sample `json:"samples"`
	// These count all of them.
	WokeCount   int `json:"woke_count"`
	LogCount    int `json:"log_count"`
	SampleCount int `json:"sample_count"`
}

// Link is the other end of a wake-up.
type Link struct {
	Goroutine uint64        `json:"goroutine"`
	Time      trace.Time    `json:"time_ns"`
	Stack     []stack.Place `json:"stack,omitempty"`
}

// Log is a message from the program.
type Log struct {
	Time     trace.Time `json:"time_ns"`
	Category string     `json:"category"`
	Message  string     `json:"message"`
}

// Sample is a CPU sample.
type Sample struct {
	Time trace.Time `json:"time_ns"`
	stack.Place
}

const fewMarks = 20

// Detail describes the span of a track at a time. On a processor or a thread that is its goroutine's.
func (x *Index) Detail(id string, time trace.Time) (*Detail, error) {
	t, shared := x.shared[id]
	if !shared {
		g, err := x.goroutineOf(id)
		if err != nil {
			return nil, err
		}
		return x.detailOf(g, time)
	}
	records, i, err := x.spanAt(t, time)
	if err != nil {
		return nil, err
	}
	if id == CyclesTrack || id == PausesTrack {
		d := x.describe(records[i], records[i+1])
		d.Goroutine = records[i].other
		return d, nil
	}
	return x.Detail(fmt.Sprint("g", records[i].other), time)
}

// spanAt returns some records, and the index of the one that begins the span at a time.
func (x *Index) spanAt(t track, time trace.Time) ([]record, int, error) {
	records, _ := t.around(x.store, time, time, len(t.blocks))
	i := lastAt(records, time)
	if i < 0 || i+1 == len(records) || records[i].tag <= gap {
		return nil, 0, fmt.Errorf("a span at %v: %w", time, ErrNotFound)
	}
	return records, i, x.store.err()
}

func (x *Index) describe(r, next record) *Detail {
	return &Detail{
		Span:       Span{Start: r.time, End: next.time, Class: classOfSpan[r.tag], Label: x.label(r)},
		StartStack: x.places(r.stack), EndStack: []stack.Place{}, Woke: []Link{}, Logs: []Log{}, Samples: []Sample{},
	}
}

func (x *Index) detailOf(g *actor, time trace.Time) (*Detail, error) {
	records, i, err := x.spanAt(g.states, time)
	if err != nil {
		return nil, err
	}
	r, next := records[i], records[i+1]
	d := x.describe(r, next)
	d.Goroutine, d.Group = g.ID, g.group
	woken := r
	switch state := trace.State(r.tag - stateSpan); {
	case state.Blocked():
		woken = next
	case state.Executing():
		d.EndStack = x.places(next.stack)
		if i > 0 && r.other == 0 {
			woken = records[i-1]
		}
	}
	if woken.other != 0 {
		d.Waker = &Link{woken.other, woken.time, x.places(woken.detail)}
	}
	if regions, at, err := x.spanAt(g.regions, time); err == nil {
		d.Region = x.label(regions[at])
	}
	x.addMarks(d, g.marks)
	x.addMarks(d, g.wakes)
	span := trace.Window{From: d.Start, To: d.End}
	marks := g.marks.sums(x.store, span)
	d.LogCount, d.SampleCount = int(marks[logMark-wakeMark]), int(marks[sampleMark-wakeMark])
	d.WokeCount = int(g.wakes.sums(x.store, span)[0])
	return d, x.store.err()
}

func (x *Index) addMarks(d *Detail, t track) {
	const blocks = 8
	to := d.End
	if last := t.blockAt(d.Start) + blocks; last < len(t.blocks) {
		to = min(to, t.blocks[last].start)
	}
	records, _ := t.around(x.store, d.Start, to, len(t.blocks))
	for _, r := range records {
		switch {
		case r.time < d.Start || r.time >= d.End:
		case r.tag == wakeMark && len(d.Woke) < fewMarks:
			d.Woke = append(d.Woke, Link{Goroutine: r.other, Time: r.time})
		case r.tag == logMark && len(d.Logs) < fewMarks:
			message := x.message(extent{int64(r.other), r.stack})
			d.Logs = append(d.Logs, Log{r.time, x.symbols.Name(trace.NameID(r.detail)), message})
		case r.tag == sampleMark && len(d.Samples) < fewMarks:
			d.Samples = append(d.Samples, Sample{r.time, x.symbols.Stack(trace.StackID(r.stack)).Place()})
		}
	}
}

func (x *Index) places(id uint32) []stack.Place { return x.symbols.Stack(trace.StackID(id)).Places() }

// Near returns a time in the span of a track at a time. Failing that it is in the next one, or the one before.
func (x *Index) Near(id string, time trace.Time, before bool) (trace.Time, error) {
	t, shared := x.shared[id]
	if !shared {
		g, err := x.goroutineOf(id)
		if err != nil {
			return 0, err
		}
		t = g.states
	}
	records, _ := t.around(x.store, time, time, len(t.blocks))
	near, found := time, false
	for i := 1; i < len(records); i++ {
		r, end := records[i-1], records[i].time
		if r.tag == gap || r.time == end {
			continue
		}
		if found && before && r.time > time {
			break
		}
		near, found = min(max(time, r.time), end-1), true
		if end > time {
			break
		}
	}
	return near, x.store.err()
}
