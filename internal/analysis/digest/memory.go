package digest

import (
	"context"
	"math"

	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Memory is what was allocated, what is in use, and what else the process holds.
type Memory struct {
	Allocated *Allocated      `json:"allocated,omitempty"`
	InUse     *Objects        `json:"in_use,omitempty"`
	Breakdown *metrics.Memory `json:"breakdown,omitempty"`
	// Holders are nil without a Snapshot.
	Holders  []holders.Holder `json:"holders,omitzero"`
	Snapshot *Snapshot        `json:"snapshot,omitempty"`
}

// Objects are some of the heap's, with the sites that have the most bytes.
type Objects struct {
	Bytes   int64        `json:"bytes"`
	Objects int64        `json:"objects"`
	ByBytes []Allocation `json:"by_bytes"`
}

// Allocated is all that was allocated, freed or not.
type Allocated struct {
	Span
	Objects
	ByCount []Allocation `json:"by_count"`
}

// Allocation is a line that allocates, itself or through the Go library.
type Allocation struct {
	stack.Place
	Bytes   int64 `json:"bytes"`
	Objects int64 `json:"objects"`
	// Samples is about how many these rest on.
	Samples int64 `json:"samples,omitempty"`
	// Via is the library function that the line calls for most of it.
	Via     string   `json:"via,omitempty"`
	Escapes []string `json:"escapes,omitempty"`
}

func (d *digester) readMemory(ctx context.Context) {
	m := new(Memory)
	if d.Metrics != nil {
		m.Breakdown = d.Metrics.Memory
	}
	if file := d.file(recording.KindHeap); file != nil {
		d.bytesPerSample = file.BytesPerSample()
		allocated := d.view(file, profile.Allocs, profile.AllocatedBytes)
		d.Whole.Allocated = allocated
		sites := allocationSites(allocated)
		m.Allocated = &Allocated{Span: Span{allocated.Duration}, Objects: d.objects(ctx, sites)}
		m.Allocated.ByCount = d.allocations(ctx, profile.ByCount(sites), &m.Allocated.Objects)
		if !allocated.IsDifference() {
			d.checkHeapSamples(file, m.Allocated.Bytes)
		}
		if file.InUseIsDifference() {
			d.Warnings = append(d.Warnings, "the heap profile is a difference, so it does not say what is in use; "+
				"fetch it without ?seconds, or use 'goscope attach'")
		} else {
			d.Whole.InUse = d.view(file, profile.Heap, profile.BytesInUse)
			m.InUse = new(d.objects(ctx, allocationSites(d.Whole.InUse)))
		}
	}
	d.readHolders(m)
	if m.Allocated != nil || m.Breakdown != nil || m.Snapshot != nil {
		d.Memory = m
	}
}

func allocationSites(p *profile.Profile) []profile.Site {
	return p.Sites(func(frames stack.Stack, at int) (string, bool) {
		if at == 0 {
			return "", true
		}
		return frames[at-1].Func, true
	})
}

func (d *digester) objects(ctx context.Context, sites []profile.Site) (all Objects) {
	for _, site := range sites {
		all.Bytes, all.Objects = all.Bytes+site.Value, all.Objects+site.Count
	}
	all.ByBytes = d.allocations(ctx, sites, &all)
	return all
}

func (d *digester) allocations(ctx context.Context, sites []profile.Site, of *Objects) []Allocation {
	list := []Allocation{}
	for _, site := range sites[:min(d.Top, len(sites))] {
		a := Allocation{Place: site.Place(), Bytes: site.Value, Objects: site.Count, Via: site.Kind}
		if d.bytesPerSample > 0 && a.Bytes > 0 && a.Objects > 0 {
			chance := -math.Expm1(-float64(a.Bytes) / float64(a.Objects) / float64(d.bytesPerSample))
			a.Samples = max(1, int64(math.Round(chance*float64(a.Objects))))
		}
		// What the library allocates has nothing to do with the line's own values.
		if a.Via == "" && (matters(a.Bytes, of.Bytes) || matters(a.Objects, of.Objects)) &&
			stack.InModule(site.Func, site.File) {
			a.Escapes = d.compiler.Allocations(ctx, site.Frame, site.InlinedInto)
		}
		list = append(list, a)
	}
	return list
}
