package critical

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Tail explains why p99 differs from p50, by the critical paths of instances
// near the median and of those from p99 up. Its times are means over them.
type Tail struct {
	TypicalCount int           `json:"typical_count"`
	SlowCount    int           `json:"slow_count"`
	Typical      time.Duration `json:"typical_ns"`
	Slow         time.Duration `json:"slow_ns"`
	// Parts add up to Typical and to Slow. The one that grows most is first.
	Parts []TailPart `json:"parts"`

	// These are sums over the instances. Slowest is the slowest of them.
	TypicalByStack, SlowByStack []StackTime  `json:"-"`
	Slowest                     trace.Window `json:"-"`
}

// TailPart is the time of one function in one state.
type TailPart struct {
	stack.Place
	State   string        `json:"state"`
	Typical time.Duration `json:"typical_ns"`
	Slow    time.Duration `json:"slow_ns"`
}

const (
	pathsPerSide = 40
	// entriesPerSample bounds the time for the paths of all tasks, or of all holds of locks.
	entriesPerSample = 1 << 16
)

// sum adds up the paths of stretches, and of at least one, until it has read its share of the journal.
func (w *Walker) sum(list []history.Stretch, entries int) (totals *Totals, count int, total time.Duration) {
	totals = new(Totals)
	for limit := w.entries + entries; count < len(list) && (count == 0 || w.entries < limit); count++ {
		w.Follow(list[count].End, list[count].Window(), totals.Add)
		total += list[count].Length
	}
	return totals, count, total
}

// EvenSample adds up the paths of as many stretches as it has time for. So many samples share that time.
func (w *Walker) EvenSample(s *history.Sample, samples int) []StackTime {
	const most = 512
	list := s.ByLot()
	return w.byStackOf(list[:min(most, len(list))], entriesPerSample/samples)
}

// WholeSample adds up the paths of all the stretches.
func (w *Walker) WholeSample(s *history.Sample) []StackTime {
	return w.byStackOf(s.ByLot(), math.MaxInt32)
}

func (w *Walker) byStackOf(list []history.Stretch, entries int) []StackTime {
	totals, _, _ := w.sum(list, entries)
	if w.Err() != nil {
		return nil
	}
	return w.ByStack(totals, totals.HasSamples())
}

// Tail reads about so many entries of the history. It returns nil for fewer than two instances.
func (w *Walker) Tail(s *history.Sample, entries int) *Tail {
	list := s.ByLength()
	if len(list) < 2 {
		return nil
	}
	p50, p99, near := (len(list)-1)/2, (99*len(list)+99)/100-1, min(len(list)/20, pathsPerSide/2)
	typical, slow := list[p50-near:p50+near+1], list[p99:]
	t := &Tail{Slowest: list[len(list)-1].Window()}
	var typicalTotals, slowTotals *Totals
	typicalTotals, t.TypicalCount, t.Typical = w.sum(typical, entries/2)
	slowTotals, t.SlowCount, t.Slow = w.sum(slow, entries/2)
	if w.Err() != nil {
		return nil
	}
	// Both sides are placed in one way, or the difference of the ways would show as a difference of the paths.
	bySamples := slowTotals.HasSamples()
	t.TypicalByStack, t.SlowByStack = w.ByStack(typicalTotals, bySamples), w.ByStack(slowTotals, bySamples)
	t.Typical, t.Slow = t.Typical/time.Duration(t.TypicalCount), t.Slow/time.Duration(t.SlowCount)
	t.compare()
	return t
}

func (t *Tail) compare() {
	const most = 10
	index := map[[2]string]int{}
	partFor := func(p Part) *TailPart {
		i, ok := index[[2]string{p.Func, p.State}]
		if !ok {
			i, index[[2]string{p.Func, p.State}] = len(t.Parts), len(t.Parts)
			t.Parts = append(t.Parts, TailPart{Place: p.Place, State: p.State})
		}
		return &t.Parts[i]
	}
	for _, p := range PartsOf(t.SlowByStack) {
		partFor(p).Slow = p.Time / time.Duration(t.SlowCount)
	}
	for _, p := range PartsOf(t.TypicalByStack) {
		partFor(p).Typical = p.Time / time.Duration(t.TypicalCount)
	}
	slices.SortStableFunc(t.Parts, func(a, b TailPart) int {
		return cmp.Compare(max(b.Slow, b.Typical), max(a.Slow, a.Typical))
	})
	t.Parts = append([]TailPart{}, t.Parts[:min(most, len(t.Parts))]...)
	slices.SortStableFunc(t.Parts, func(a, b TailPart) int { return cmp.Compare(b.Slow-b.Typical, a.Slow-a.Typical) })
	rest := TailPart{Place: stack.Place{Func: "(other)"}, Typical: t.Typical, Slow: t.Slow}
	for _, p := range t.Parts {
		rest.Typical, rest.Slow = rest.Typical-p.Typical, rest.Slow-p.Slow
	}
	if len(index) > most {
		t.Parts = append(t.Parts, rest)
	} else if len(t.Parts) > 0 { // only rounding is left, which the largest parts can take
		largest := func(of func(TailPart) time.Duration) *TailPart {
			part := slices.MaxFunc(t.Parts, func(a, b TailPart) int { return cmp.Compare(of(a), of(b)) })
			return &t.Parts[slices.Index(t.Parts, part)]
		}
		largest(func(p TailPart) time.Duration { return p.Typical }).Typical += rest.Typical
		largest(func(p TailPart) time.Duration { return p.Slow }).Slow += rest.Slow
	}
}
