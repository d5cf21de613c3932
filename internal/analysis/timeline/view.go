package timeline

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// View is a window divided into pixels, each at least a nanosecond long.
type View struct {
	From, To trace.Time
	Width    int
}

func (v View) edge(x int) trace.Time {
	high, low := bits.Mul64(uint64(v.To-v.From), uint64(x))
	offset, _ := bits.Div64(high, low, uint64(v.Width))
	return v.From + trace.Time(offset)
}

// Row is a track in a view.
type Row struct {
	// Group is a goroutine's.
	Group   string  `json:"group,omitempty"`
	States  *Layer  `json:"states,omitempty"`
	Regions *Layer  `json:"regions,omitempty"`
	Marks   *Marks  `json:"marks,omitempty"`
	Levels  []Level `json:"levels,omitempty"`
}

// Layer has its spans, exactly, or else if they are too many for the pixels, their shares.
type Layer struct {
	Spans []Span `json:"spans,omitzero"`
	// Shares has a byte for each class of each pixel, in 255ths. Whatever is there at all gets at least one.
	Shares []byte `json:"shares,omitempty"`
}

// Span is cut to the view.
type Span struct {
	Start trace.Time `json:"start_ns"`
	End   trace.Time `json:"end_ns"`
	Class Class      `json:"class"`
	Label string     `json:"label"`
	// Goroutine is the one on a processor or a thread.
	Goroutine uint64 `json:"goroutine,omitempty"`
}

// Marks are the pixels that have CPU samples or logs.
type Marks struct {
	Samples []int `json:"samples"`
	Logs    []int `json:"logs"`
}

// Level is a counter's mean in each pixel.
type Level []float32

// How far, in pixels, time may be smeared where hundreds of spans share
// them. Regions and marks only show that they are there.
const (
	fine  = 0.5
	rough = 4
)

// Row returns a track as a view shows it. The pixels past the index's end are empty.
func (x *Index) Row(id string, v View) (*Row, error) {
	covered := sort.Search(v.Width, func(px int) bool { return v.edge(px+1) > x.until })
	if covered == 0 {
		return new(Row), nil
	}
	row, err := x.row(id, View{v.From, v.edge(covered), covered})
	if err != nil {
		return nil, err
	}
	for _, layer := range []*Layer{row.States, row.Regions} {
		if layer != nil && layer.Shares != nil {
			layer.Shares = append(layer.Shares, make([]byte, (v.Width-covered)*int(Classes))...)
		}
	}
	for i := range row.Levels {
		row.Levels[i] = append(row.Levels[i], make(Level, v.Width-covered)...)
	}
	return row, nil
}

func (x *Index) row(id string, v View) (*Row, error) {
	t, shared := x.shared[id]
	switch {
	case id == CountsTrack:
		return &Row{Levels: x.levels(t, v, x.older[:Classes])}, x.store.err()
	case id == HeapTrack:
		return &Row{Levels: x.levels(t, v, []float64{0, 0})}, x.store.err()
	case shared:
		return &Row{States: x.layer(t, v, fine, id != CyclesTrack && id != PausesTrack)}, x.store.err()
	}
	g, err := x.goroutineOf(id)
	if err != nil {
		return nil, err
	}
	return &Row{
		Group: g.group, States: x.layer(g.states, v, fine, false), Regions: x.layer(g.regions, v, rough, false),
		Marks: x.marks(g.marks, v),
	}, x.store.err()
}

func (t track) isEmpty() bool { return len(t.data) == 0 && t.blocks == nil }

func (x *Index) layer(t track, v View, blur float64, namesGoroutines bool) *Layer {
	const mostBlocks = 8
	if t.isEmpty() {
		return nil
	}
	if records, ok := t.around(x.store, v.From, v.To, mostBlocks); ok {
		spans := []Span{}
		for i := 1; i < len(records); i++ {
			r := records[i-1]
			span := Span{Start: max(r.time, v.From), End: min(records[i].time, v.To), Class: classOfSpan[r.tag]}
			if span.Start < span.End && r.tag != gap {
				span.Label = x.label(r)
				if namesGoroutines {
					span.Goroutine = r.other
				}
				spans = append(spans, span)
			}
		}
		if len(spans) <= max(1, v.Width/4) {
			return &Layer{Spans: spans}
		}
	}
	shares := make([]byte, 0, v.Width*int(Classes))
	for px, times := range t.pixels(x.store, v, blur) {
		length := float64(v.edge(px+1) - v.edge(px))
		for _, time := range times {
			share := math.Round(255 * time / length)
			if time >= 0.5 {
				share = max(share, 1)
			}
			shares = append(shares, byte(min(max(share, 0), 255)))
		}
	}
	return &Layer{Shares: shares}
}

func (x *Index) label(r record) string {
	switch r.tag {
	case regionSpan, pauseSpan:
		return x.symbols.Name(trace.NameID(r.detail))
	case cycleSpan:
		return "GC cycle"
	}
	return trace.State(r.tag - stateSpan).String()
}

func (x *Index) marks(t track, v View) *Marks {
	if t.isEmpty() {
		return nil
	}
	marks := &Marks{Samples: []int{}, Logs: []int{}}
	for px, counts := range t.pixels(x.store, v, rough) {
		if counts[sampleMark-wakeMark] > 0 {
			marks.Samples = append(marks.Samples, px)
		}
		if counts[logMark-wakeMark] > 0 {
			marks.Logs = append(marks.Logs, px)
		}
	}
	return marks
}

func (x *Index) levels(t track, v View, base []float64) []Level {
	levels := make([]Level, len(base))
	for px, areas := range t.pixels(x.store, v, fine) {
		for i := range levels {
			mean := max(0, base[i]+areas[i]/float64(v.edge(px+1)-v.edge(px)))
			levels[i] = append(levels[i], float32(math.Round(mean*100)/100))
		}
	}
	return levels
}

func (x *Index) message(at extent) string { return plaintext.Clean(string(x.store.read(at, nil))) }

// lastAt returns the index of the last record at or before a time, or -1.
func lastAt(records []record, time trace.Time) int {
	i, _ := slices.BinarySearchFunc(records, time+1, func(r record, t trace.Time) int { return int(r.time - t) })
	return i - 1
}
