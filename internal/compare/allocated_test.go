package compare

import (
	"bytes"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// allocating has a heap profile of so many samples, and metrics that count the recorder's 8 MiB too.
func allocating(t *testing.T, m recording.Manifest, samples, unseen, rate int64) *Input {
	const step = 512 << 10
	f := &pprof.Function{ID: 1, Name: "main.work"}
	at := []*pprof.Location{{ID: 1, Line: []pprof.Line{{Function: f}}}}
	source := &pprof.Profile{
		SampleType: []*pprof.ValueType{
			{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"},
			{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"},
		},
		PeriodType: &pprof.ValueType{Type: "space", Unit: "bytes"}, Period: rate,
		Function: []*pprof.Function{f}, Location: at,
		Sample: []*pprof.Sample{{Location: at, Value: []int64{samples * 4096, samples * step, 0, 0}}},
	}
	var data bytes.Buffer
	if err := source.Write(&data); err != nil {
		t.Fatal(err)
	}
	file, err := profile.Parse(&data)
	if err != nil {
		t.Fatal(err)
	}
	p, err := file.Profile(profile.Allocs, profile.AllocatedBytes)
	if err != nil {
		t.Fatal(err)
	}
	in := &Input{Manifest: m, Profiles: map[profile.Type]*profile.Profile{profile.Allocs: p}}
	counted := metrics.Change{Name: "/gc/heap/allocs:bytes", Last: float64((samples+unseen)*step + 8<<20)}
	in.Digest.Metrics = &metrics.Summary{Duration: time.Second, Values: []metrics.Change{counted}}
	return in
}

func TestAllocatedLeavesOutTheRecorder(t *testing.T) {
	const usual = 512 << 10
	start := recording.Manifest{Producer: recording.ByLibrary, Keep: true, CPUTime: ms}
	continuous := recording.Manifest{Producer: recording.ByLibrary}
	for name, test := range map[string]struct {
		manifest               recording.Manifest
		old, new, unseen, rate int64
		coarse                 bool
	}{
		"no samples":          {start, 0, 0, 0, usual, true},
		"few samples":         {start, 1, 2, 0, usual, true},
		"a finer rate":        {start, 1, 2, 0, 4096, false},
		"many samples":        {start, 200, 200, 0, usual, false},
		"attach":              {recording.Manifest{Producer: recording.ByAttach}, 2, 2, 0, usual, true},
		"continuous":          {continuous, 200, 200, 0, usual, false},
		"a profile that lags": {continuous, 200, 200, 300, usual, true},
	} {
		before := allocating(t, test.manifest, test.old, 0, test.rate)
		after := allocating(t, test.manifest, test.new, test.unseen, test.rate)
		got := compared(t, before, after, InTotal).Allocated
		if got.Old != float64(test.old*usual) || got.New != float64(test.new*usual) ||
			got.TooCoarseFor(0.5) != test.coarse {
			t.Errorf("%s: %+v", name, got)
		}
	}
	off := allocating(t, start, 0, 0, 0)
	if got := compared(t, off, off, InTotal).Allocated; got != nil {
		t.Errorf("with the profiler off: %+v", got)
	}
}
