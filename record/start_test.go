package record

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"
)

// readingsOf returns one metric from each of a recording's readings.
func readingsOf(t *testing.T, dir, metric string) (values []float64) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "metrics.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var reading struct{ Values map[string]any }
		if err := json.Unmarshal(line, &reading); err != nil {
			t.Fatal(err)
		}
		values = append(values, reading.Values[metric].(float64))
	}
	return values
}

func TestIdleProgramShowsNoGarbageOfProfiles(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // so that all garbage shows
	ballast = nil
	r := Start(Options{Dir: t.TempDir()})
	time.Sleep(2500 * time.Millisecond)
	stop(t, r)
	const compressor = 1 << 20
	allocated := readingsOf(t, r.Dir(), heapAllocs)
	if gain := allocated[len(allocated)-1] - allocated[0]; gain > compressor {
		t.Errorf("%.0f bytes were allocated in the window", gain)
	}
	const tracerBuffers = 9 << 18
	objects, live := readingsOf(t, r.Dir(), heapObjects), readingsOf(t, r.Dir(), "/gc/heap/live:bytes")
	if garbage := objects[0] - live[0] - tracerBuffers; garbage > compressor/2 {
		t.Errorf("the window opens with %.0f bytes of garbage", garbage)
	}
}

func TestProgramThatAllocatesGetsPeriodicProfiles(t *testing.T) {
	r := Start(Options{Dir: t.TempDir(), Profilers: Heap})
	for range 51 {
		ballast = make([]byte, profileGarbage)
	}
	ballast = nil
	await(t, "a periodic profile", func() bool {
		_, err := os.Stat(filepath.Join(r.Dir(), "heap", "0001.pprof"))
		return err == nil
	})
	stop(t, r)
	if m, _ := manifestOf(t, r.Dir()); m.End.Sub(m.Start) >= time.Minute {
		t.Error("it came only because a minute had passed")
	}
}
