package histogram

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/DataDog/sketches-go/ddsketch"
	"pgregory.net/rapid"
)

func TestMatchesSortedValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var merged Histogram
		var values []time.Duration
		for _, n := range rapid.SliceOfN(rapid.IntRange(1, 3*ExactUpTo), 1, 3).Draw(t, "sizes") {
			var part Histogram
			for range n {
				d := time.Duration(random.Int64N(1 << random.IntN(50)))
				part.Add(d)
				values = append(values, d)
			}
			merged.Merge(&part)
		}
		slices.Sort(values)
		for percent := int64(1); percent <= 100; percent++ {
			want, slack := values[(int(percent)*len(values)+99)/100-1], time.Duration(0)
			if len(values) > ExactUpTo {
				slack = want / 250
			}
			if got := merged.Quantile(percent); (got - want).Abs() > slack {
				t.Fatalf("p%d = %d, want %d", percent, got, want)
			}
		}
		var counted int64
		for _, b := range merged.Distribution().Buckets {
			from, _ := slices.BinarySearch(values, b.From)
			to, _ := slices.BinarySearch(values, b.To)
			counted += b.Count
			if b.Count != int64(to-from) {
				t.Fatalf("%+v, want %d", b, to-from)
			}
		}
		if counted != int64(len(values)) || merged.Distribution().Max != values[len(values)-1] {
			t.Fatalf("counted %d of %d", counted, len(values))
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	var values [1 << 12]time.Duration
	for i := range values {
		values[i] = rand.N(time.Millisecond)
	}
	b.Run("histogram", func(b *testing.B) {
		var h Histogram
		for i := 0; b.Loop(); i++ {
			h.Add(values[i%len(values)])
		}
	})
	b.Run("ddsketch", func(b *testing.B) {
		sketch, _ := ddsketch.NewDefaultDDSketch(0.004)
		for i := 0; b.Loop(); i++ {
			_ = sketch.Add(float64(values[i%len(values)]))
		}
	})
}

func TestCountAbove(t *testing.T) {
	for _, n := range []int64{10, 10 * ExactUpTo} {
		var h Histogram
		for range n {
			h.Add(time.Millisecond)
			h.Add(time.Second)
		}
		if some, none := h.CountAbove(2*time.Millisecond), h.CountAbove(time.Second); some != n || none != 0 {
			t.Errorf("of twice %d: got %d and %d", n, some, none)
		}
	}
}

func TestReadingBetweenAddsChangesNothing(t *testing.T) {
	var read, unread, merged Histogram
	for i := range 3*ExactUpTo + 7 {
		d := time.Duration(i * i)
		read.Add(d)
		unread.Add(d)
		if i%100 == 0 {
			read.Distribution()
		}
	}
	merged.Merge(&unread)
	for _, h := range []*Histogram{&read, &unread, &merged} {
		if got := h.CountAbove(-1); got != 3*ExactUpTo+7 {
			t.Errorf("the bins hold %d values", got)
		}
		if got, want := h.Distribution(), read.Distribution(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
