package rawprofile

import (
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// received keeps all that a stream has.
type received struct {
	profiles map[recording.FileKind][]*profile.File
	readings []metrics.Reading
	heap     *Heap
}

func (r *received) Profile(kind recording.FileKind, file *profile.File) {
	r.profiles[kind] = append(r.profiles[kind], file)
}

func (r *received) Reading(reading metrics.Reading) { r.readings = append(r.readings, reading) }
func (r *received) Heap(read func() *Heap)          { r.heap = read() }
func (*received) Call(calls.Call)                   {}
func (*received) Sums(*calls.Sums)                  {}

// receive reads what ../testdata/subject/deployed sent in a window. Binaries that send
// it are deployed, so the files are never renewed: a new version of the exchange adds its own.
func receive(t *testing.T, name string) *received {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stream, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	r := &received{profiles: map[recording.FileKind][]*profile.File{}}
	if err := Read(stream, time.Time{}, r); err != nil {
		t.Fatal(err)
	}
	return r
}

// under adds up a function's values in all profiles of a kind.
func (r *received) under(t *testing.T, function string, kind recording.FileKind, of profile.Type) (sum int64) {
	t.Helper()
	for _, file := range r.profiles[kind] {
		p, err := file.Profile(of, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range p.Samples {
			if sample.Stack.Has(function) {
				sum += sample.Value
			}
		}
	}
	return sum
}

func TestProfilesOfExchange1(t *testing.T) {
	for name, want := range map[string][]int64{
		"exchange1-full.gz":     {170_000_000, 968_088_284, 848_557_854, 123_695_058, 24, 12},
		"exchange1-fallback.gz": {170_000_000, 454_077_815, 597_009_699, 80_037_978, 16, 11},
	} {
		r := receive(t, name)
		got := []int64{
			r.under(t, "main.order", recording.KindCPU, profile.CPU),
			r.under(t, "main.order", recording.KindBlock, profile.Block),
			r.under(t, "main.order", recording.KindMutex, profile.Mutex),
			r.under(t, "main.main", recording.KindHeap, profile.Heap),
			r.under(t, "main.ask", recording.KindGoroutine, profile.Goroutine),
			int64(len(r.readings)),
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the CPU, block, mutex, heap and goroutine profiles and the readings give %d, want %d",
				name, got, want)
		}
	}
}

func TestHeapOfExchange1(t *testing.T) {
	heap := receive(t, "exchange1-full.gz").heap
	withoutNames, _ := debuginfo.Open(os.DevNull, heap.Layout)
	var held int64
	for _, root := range heap.Walk(withoutNames) {
		held += root.Bytes
	}
	if want := int64(42_568_336); held != want {
		t.Errorf("the roots hold %d bytes, want %d", held, want)
	}
}
