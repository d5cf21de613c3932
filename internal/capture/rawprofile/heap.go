package rawprofile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/capture/heapwalk"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Heap is a snapshot as the recorder sent it.
type Heap struct {
	heapwalk.Image
	holders.Taking
	Time time.Time
	// CPUTime is what sending it cost the program.
	CPUTime time.Duration

	rate      uint64
	locations map[*heapwalk.Sample][]location
}

var errImage = errors.New("the recorder sent an image of the heap that makes no sense")

// readHeap reads up to the end of an image. Nothing else is sent meanwhile.
func (d *decoder) readHeap() *Heap {
	h := &Heap{Taking: holders.Taking{Cause: holders.Cause(d.text())}, Time: d.time()}
	before := processOf(d.text())
	h.Layout.Module, h.Layout.Types, h.LastLive, h.rate = d.number(), d.number(), d.signed(), d.number()
	h.Itabs = map[uint64]uint64{}
	for record := d.number(); record != 'Z' && d.err == nil; record = d.number() {
		switch {
		case record == 'F':
			d.readFrames()
		case record == 'S':
			d.readSample()
		case record == 'R':
			d.readRegion(h)
		case record == 'I':
			itab := d.number()
			h.Itabs[itab] = d.number()
		case record == 'N':
			h.Finalizers = append(h.Finalizers, d.number())
		case record == 'D':
			h.Scheduler = append(h.Scheduler, d.number())
		case record == 'G' && len(h.Regions) > 0:
			g := &heapwalk.Goroutine{ID: d.number(), Stack: h.Regions[len(h.Regions)-1]}
			g.Stack.IsStack, h.Goroutines = true, append(h.Goroutines, g)
		case record == 'A' && len(h.Goroutines) > 0:
			d.readFrame(h.Goroutines[len(h.Goroutines)-1])
		default:
			d.err = errImage
		}
	}
	after := processOf(d.text())
	h.Pause = time.Duration(d.number())
	if d.err != nil {
		return nil
	}
	h.CPUTime = h.Pause
	if before.CPUTime != nil && after.CPUTime != nil {
		h.CPUTime = *after.CPUTime - *before.CPUTime
	}
	d.pausedCPU = h.CPUTime
	d.takeSamples(h)
	return h
}

func (d *decoder) readRegion(h *Heap) {
	r := heapwalk.Region{
		Base: d.number(), Size: d.number(), ObjectSize: d.number(), Header: d.number(), Type: d.number(),
	}
	var words uint64
	for step := d.number(); step != 0; step = d.number() {
		words += step >> 1
		var next []byte
		next, d.err = d.in.Peek(8) // more than that follows any value
		if d.err == nil && words-1 > r.Size/8 {
			d.err = errImage
		}
		if d.err != nil {
			return
		}
		h.Know(words-1, binary.LittleEndian.Uint64(next), step&1 != 0)
		_, d.err = d.in.Discard(heapwalk.ValueSize)
	}
	h.Regions = append(h.Regions, h.Finish(r))
}

func (d *decoder) readFrame(g *heapwalk.Goroutine) {
	f := heapwalk.Frame{PC: d.number(), Top: d.number(), Deferred: d.addresses(), Slots: d.addresses()}
	for address := d.number(); address != 0; address = d.number() {
		f.Objects = append(f.Objects, heapwalk.StackObject{Address: address, Size: d.number(), Slots: d.addresses()})
	}
	f.Func, f.Lines = profile.NoStack, d.frames[f.PC+1]
	if len(f.Lines) > 0 {
		f.Func = stack.WithoutTypeArguments(f.Lines[len(f.Lines)-1].Func)
	}
	// What the runtime holds for a caller is the caller's: the channel that it waits on, or its registers.
	if last := len(g.Frames) - 1; last >= 0 && stack.Package(g.Frames[last].Func) == "runtime" {
		callee := g.Frames[last]
		f.Slots, f.Objects = append(f.Slots, callee.Slots...), append(f.Objects, callee.Objects...)
		f.Deferred, g.Frames = append(f.Deferred, callee.Deferred...), g.Frames[:last]
	}
	g.Frames = append(g.Frames, f)
}

func (d *decoder) addresses() (list []uint64) {
	for address := d.number(); address != 0; address = d.number() {
		list = append(list, address)
	}
	return list
}

func (d *decoder) takeSamples(h *Heap) {
	h.locations = map[*heapwalk.Sample][]location{}
	for _, raw := range cmp.Or(d.pending[recording.KindHolders], new(tally)).samples {
		locations := programsPart(recording.KindHeap, d.locations(raw.addresses))
		if len(locations) == 0 {
			continue
		}
		s := &heapwalk.Sample{Address: raw.values[0], Size: raw.values[1]}
		s.Objects = 1 / chanceOfSample(float64(s.Size), float64(h.rate))
		s.Bytes = s.Objects * float64(s.Size)
		for _, f := range slices.Concat(locations...) {
			f.Func = stack.WithoutTypeArguments(f.Func)
			s.Stack = append(s.Stack, f)
		}
		h.Samples, h.locations[s] = append(h.Samples, s), locations
	}
	delete(d.pending, recording.KindHolders)
}

// InUse returns a heap profile of nothing but the memory in use, once the image has been walked.
func (h *Heap) InUse() *profile.File {
	p := heapProfile(h.Time, float64(h.rate))
	b := profile.NewBuilder(p)
	// Rounding the sums so far keeps the totals exact.
	var objects, bytes float64
	more := func(sum *float64, part float64) int64 {
		before := math.Round(*sum)
		*sum += part
		return int64(math.Round(*sum) - before)
	}
	for _, s := range h.Samples {
		out := &pprof.Sample{
			Value:    []int64{0, 0, more(&objects, s.Objects), more(&bytes, s.Bytes)},
			NumLabel: map[string][]int64{"bytes": {int64(s.Size)}},
		}
		for _, l := range h.locations[s] {
			out.Location = append(out.Location, b.Location(l...))
		}
		p.Sample = append(p.Sample, out)
	}
	return b.File()
}
