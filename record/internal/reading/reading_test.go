package reading

import (
	"encoding/json"
	"runtime"
	"testing"
)

func TestLineIsJSON(t *testing.T) {
	var got struct {
		Buckets   map[string][]any
		Values    map[string]any
		Process   map[string]int64
		GoVersion string `json:"go_version"`
	}
	line := Take().AppendLine(nil, true, Origin{"go1.25", ProcessStart})
	if err := json.Unmarshal(line, &got); err != nil {
		t.Fatal(err)
	}
	if got.Values["/sched/gomaxprocs:threads"] != float64(runtime.GOMAXPROCS(0)) ||
		got.Buckets["/sched/latencies:seconds"][0] != "-Inf" || got.GoVersion != "go1.25" ||
		runtime.GOOS == "linux" && got.Process["rss_bytes"] < 1<<20 {
		t.Errorf("got %s", line)
	}
}

// A recorder that is left on does this once a second.
func BenchmarkReading(b *testing.B) {
	var r Reading
	var line []byte
	for b.Loop() {
		line = r.Retake().AppendLine(line[:0], false, Origin{})
	}
}
