package rawprofile

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/stack"
)

// clock turns the recorder's ticks into the monotonic clock, on which the execution trace runs.
type clock []clockReading

type clockReading struct{ ticks, nanos int64 }

func (d *decoder) signed() int64 { return int64(d.number()) }

func (d *decoder) readClock() {
	const most = 4096
	reading := clockReading{d.signed(), d.signed()}
	if d.err != nil || len(d.clock) > 0 && reading.ticks <= d.clock[len(d.clock)-1].ticks {
		return
	}
	d.clock = append(d.clock, reading)
	if len(d.clock) > most {
		for i := range most/2 + 1 {
			d.clock[i] = d.clock[2*i]
		}
		d.clock = d.clock[:most/2+1]
	}
}

func (a clockReading) nanosPerTick(b clockReading) float64 {
	return float64(b.nanos-a.nanos) / float64(b.ticks-a.ticks)
}

// at goes by the readings on either side, since the system adjusts its clock's speed.
func (c clock) at(ticks int64) int64 {
	i, _ := slices.BinarySearchFunc(c, ticks, func(r clockReading, t int64) int { return cmp.Compare(r.ticks, t) })
	i = min(max(i, 1), len(c)-1)
	return c[i].nanos + int64(float64(ticks-c[i].ticks)*c[i-1].nanosPerTick(c[i]))
}

// span is never negative, as a time less the probes' cost may be.
func (c clock) span(ticks int64) time.Duration {
	return time.Duration(math.Round(float64(max(ticks, 0)) * c[0].nanosPerTick(c[len(c)-1])))
}

func (d *decoder) readCall() calls.Call {
	call := calls.Call{Goroutine: d.number(), Function: uint32(d.number()), Depth: uint32(d.number())}
	start, duration, finished := d.signed(), d.signed(), d.number()
	call.Start, call.End, call.Incomplete = d.clock.at(start), d.clock.at(start+duration), finished == 0
	return call
}

// calibration is the id of the recorder's own empty function.
const calibration = 1

func (d *decoder) readSums() *calls.Sums {
	sums := &calls.Sums{
		Probe: d.clock.span(d.signed()), KeptFrom: d.clock.span(d.signed()), Final: d.number() != 0,
		Duration:  time.Duration(d.clock[len(d.clock)-1].nanos - d.clock[0].nanos),
		Functions: []calls.Recorded{}, Tree: []calls.Node{},
	}
	traced := d.number() != 0
	for id := range d.length() {
		if f := d.readFunction(uint32(id), traced); f.Count > 0 && id != calibration {
			f.Func = cmp.Or(f.Func, calls.OthersName)
			sums.Functions = append(sums.Functions, f)
		}
	}
	indexOf := map[uint64]int{0: calls.Root}
	for id := range d.length() {
		parent, known := indexOf[d.number()]
		node := calls.Node{
			Parent: parent, Function: uint32(d.number()), Count: d.signed(), Self: d.clock.span(d.signed()),
		}
		node.Waited = min(node.Self, d.clock.span(d.signed()))
		if known && node.Count > 0 && node.Function != calibration {
			indexOf[uint64(id)], sums.Tree = len(sums.Tree), append(sums.Tree, node)
		}
	}
	return sums
}

func (d *decoder) readFunction(id uint32, traced bool) calls.Recorded {
	span := func() time.Duration { return d.clock.span(d.signed()) }
	f := calls.Recorded{ID: id, Function: calls.Function{
		Func: stack.WithoutTypeArguments(d.text()), File: d.text(),
		Line: d.signed(), Count: d.signed(), Total: span(), Self: span(),
	}}
	states := calls.States{SchedWait: span(), Syscall: span(), Blocked: span()}
	// A wait is measured, and the probes' cost only estimated. Where they disagree, the wait stands.
	waited := states.SchedWait + states.Syscall + states.Blocked
	f.Total = max(f.Total, waited, f.Self)
	states.Exec = f.Total - waited
	if traced {
		f.States = &states
	}
	longest, start, goroutine := span(), d.signed(), d.number()
	var durations binned
	for count := d.signed(); count != 0; count = d.signed() {
		durations.bins, durations.count = append(durations.bins, bin{count, d.number()}), durations.count+count
	}
	f.Count = max(f.Count, durations.count) // a running program's sums are not of one instant
	f.Incomplete = f.Count - durations.count
	if durations.count > 0 {
		quantile := func(q float64) time.Duration {
			if ticks, isLast := durations.quantile(q); !isLast {
				return min(d.clock.span(ticks), longest)
			}
			return longest
		}
		f.Spread = &calls.Spread{P50: quantile(0.5), P99: quantile(0.99), Max: longest}
		f.SlowestStart, f.SlowestGoroutine = d.clock.at(start), goroutine
	}
	return f
}

// binned is a histogram with 32 bins for each power of two, so a bin's middle is within 1.6% of its values.
type binned struct {
	bins  []bin
	count int64
}

type bin struct {
	count int64
	index uint64
}

func (h binned) quantile(q float64) (ticks int64, isLast bool) {
	rank := int64(math.Ceil(q * float64(h.count)))
	isLast = rank == h.count
	for _, b := range h.bins {
		rank -= b.count
		if rank > 0 {
			continue
		}
		if b.index < 32 {
			return int64(b.index), isLast
		}
		width := int64(1) << (b.index/32 - 1)
		return int64(32+b.index%32)*width + width/2, isLast
	}
	return 0, true
}
