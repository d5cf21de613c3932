// Package histogram summarises any number of durations in bounded memory.
//
// It stands in for a sketch library because it runs once per scheduling event:
// BenchmarkAdd compares the two.
package histogram

import (
	"math"
	"slices"
	"time"
)

const (
	// ExactUpTo is the number of values up to which quantiles are exact.
	ExactUpTo = 1024
	// Past that, each power of two has 128 bins, so a quantile is within 0.4%.
	binBits = 7
	bins    = 1 << binBits
)

// Histogram holds durations that are not negative. Its zero value is empty. It must not be copied.
type Histogram struct {
	count      int64
	total, max time.Duration
	// exact has the values that are not in a bin yet. They go there many at a time, so that
	// a program with many histograms does not miss the cache on every value.
	exact  []time.Duration
	binned *binned
}

type binned struct {
	octaves [64]*[bins]int64 // by bit length
	buckets [64]int64        // by index into bounds
}

// Add records one duration.
func (h *Histogram) Add(d time.Duration) {
	h.count++
	h.total += d
	h.max = max(h.max, d)
	h.exact = append(h.exact, d)
	if len(h.exact) > ExactUpTo {
		h.bin()
	}
}

// Merge adds all of other's durations.
func (h *Histogram) Merge(other *Histogram) {
	if other.isExact() {
		for _, d := range other.exact {
			h.Add(d)
		}
		return
	}
	h.count, h.total, h.max = h.count+other.count, h.total+other.total, max(h.max, other.max)
	h.bin()
	for octave, counts := range other.binned.octaves {
		if counts != nil {
			for i, n := range counts {
				h.binned.octave(octave)[i] += n
			}
		}
	}
	for i, n := range other.binned.buckets {
		h.binned.buckets[i] += n
	}
}

// bin gives up the exact values.
func (h *Histogram) bin() {
	if h.binned == nil {
		h.binned = new(binned)
	}
	h.binned.addAll(h.exact)
	h.exact = h.exact[:0]
}

// isExact reports whether all values are in exact. If not, it leaves all of them in bins.
func (h *Histogram) isExact() bool {
	if h.binned != nil && len(h.exact) > 0 {
		h.bin()
	}
	return h.binned == nil
}

func (b *binned) addAll(values []time.Duration) {
	for _, d := range values {
		b.add(d)
	}
}

func (b *binned) octave(i int) *[bins]int64 {
	if b.octaves[i] == nil {
		b.octaves[i] = new([bins]int64)
	}
	return b.octaves[i]
}

// add finds the bin in the bits of a float: its exponent is the value's bit
// length, and the top of its mantissa the place within that octave.
func (b *binned) add(d time.Duration) {
	const exponentBias, mantissaBits = 1022, 52
	bits := math.Float64bits(float64(d))
	length := max(int(bits>>mantissaBits)-exponentBias, 0) & 63
	b.octave(length)[bits>>(mantissaBits-binBits)%bins]++
	bucket := firstBucket[length] % 64
	inNext := uint8(uint64(bounds[(bucket+1)%64]-d-1) >> 63) // without a branch
	b.buckets[(bucket+inNext)%64]++
}

// bounds are the buckets' lower ends: 0, then 1, 2 and 5 times each power of ten.
// They are at least a factor of two apart, so the values of one bit length fall
// in firstBucket or the next.
var bounds, firstBucket = func() (bounds [64]time.Duration, first [64]uint8) {
	for i := 1; i < len(bounds); i++ {
		bounds[i] = math.MaxInt64
		if i <= 3*19 {
			bounds[i] = [...]time.Duration{1, 2, 5}[(i-1)%3] * time.Duration(math.Pow10((i-1)/3))
		}
	}
	for length := 1; length < len(first); length++ {
		above, _ := slices.BinarySearch(bounds[:], 1<<(length-1)+1)
		first[length] = uint8(above - 1)
	}
	return bounds, first
}()

// Quantile returns the smallest value that at least the given percentage of
// the values do not exceed. The histogram must not be empty.
func (h *Histogram) Quantile(percent int64) time.Duration {
	rank := max(1, (percent*h.count+99)/100)
	if h.isExact() {
		slices.Sort(h.exact)
		return h.exact[rank-1]
	}
	for octave, counts := range h.binned.octaves {
		for i := 0; counts != nil && i < bins; i++ {
			rank -= counts[i]
			if rank <= 0 {
				return h.middle(octave, i)
			}
		}
	}
	return h.max
}

// middle is the value that stands for all in a bin.
func (h *Histogram) middle(octave, bin int) time.Duration {
	return min(time.Duration(math.Ldexp(1+(float64(bin)+0.5)/bins, octave-1)), h.max)
}

// CountAbove returns how many values exceed d, as exactly as Quantile tells them apart.
func (h *Histogram) CountAbove(d time.Duration) (n int64) {
	if h.isExact() {
		for _, value := range h.exact {
			if value > d {
				n++
			}
		}
		return n
	}
	for octave, counts := range h.binned.octaves {
		for i := 0; counts != nil && i < bins; i++ {
			if h.middle(octave, i) > d {
				n += counts[i]
			}
		}
	}
	return n
}

// Mean returns the mean value, or 0.
func (h *Histogram) Mean() time.Duration { return h.total / time.Duration(max(1, h.count)) }

// Max returns the largest value, or 0.
func (h *Histogram) Max() time.Duration { return h.max }

// Distribution is the summary of a histogram that is not empty.
type Distribution struct {
	Total   time.Duration `json:"total_ns"`
	P50     time.Duration `json:"p50_ns"`
	P90     time.Duration `json:"p90_ns"`
	P99     time.Duration `json:"p99_ns"`
	Max     time.Duration `json:"max_ns"`
	Buckets []Bucket      `json:"histogram"`
}

// Bucket is the exact number of values that are at least From and below To.
type Bucket struct {
	From  time.Duration `json:"from_ns"`
	To    time.Duration `json:"to_ns"`
	Count int64         `json:"count"`
}

// Count returns the number of values.
func (h *Histogram) Count() int64 { return h.count }

// Distribution returns nil if the histogram is empty.
func (h *Histogram) Distribution() *Distribution {
	if h.count == 0 {
		return nil
	}
	d := &Distribution{Total: h.total, P50: h.Quantile(50), P90: h.Quantile(90), P99: h.Quantile(99), Max: h.max}
	all := h.binned
	if h.isExact() {
		all = new(binned)
		all.addAll(h.exact)
	}
	for i, n := range all.buckets {
		if bounds[i] <= h.max && (n > 0 || len(d.Buckets) > 0) {
			d.Buckets = append(d.Buckets, Bucket{bounds[i], bounds[i+1], n})
		}
	}
	return d
}
