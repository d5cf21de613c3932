package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// profileAt makes a profile with one sample, whose measures all have one value.
func profileAt(second, value int64, measures ...string) *profile.File {
	p := &pprof.Profile{TimeNanos: second * 1e9, PeriodType: &pprof.ValueType{}}
	b := profile.NewBuilder(p)
	p.Sample = []*pprof.Sample{{Location: []*pprof.Location{b.Location(stack.Frame{Func: "main.f", File: "f.go",
		Line: 1})}}}
	for _, measure := range measures {
		p.SampleType, p.Sample[0].Value = append(p.SampleType, &pprof.ValueType{Type: measure, Unit: "nanoseconds"}),
			append(p.Sample[0].Value, value)
	}
	if measures[0] == "cpu" {
		p.DurationNanos = 1e9
	}
	return b.File()
}

func totalOf(t *testing.T, dir string, kind FileKind) (total int64, duration time.Duration, failure error) {
	t.Helper()
	in, err := Open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	file, failure := in.Recordings[0].Profile(kind)
	p, err := file.Profile(profile.Type(kind), "")
	if err != nil {
		t.Fatal(err)
	}
	total, _ = p.Total()
	return total, p.Duration, failure
}

func TestLongRecordingStaysSmallAndLosesNoSample(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	err := WriteManifest(dir, &Manifest{Format: Format})
	for second := int64(1); second <= 200 && err == nil; second++ {
		err = w.AddPeriodic(KindCPU, profileAt(second, 7, "cpu"))
	}
	entries, _ := w.Close()
	onDisk, _ := os.ReadDir(filepath.Join(dir, "cpu"))
	if err != nil || len(entries) != mostPeriodic || len(onDisk) != mostPeriodic {
		t.Fatalf("%d entries and %d files: %v", len(entries), len(onDisk), err)
	}
	if total, duration, err := totalOf(t, dir, KindCPU); total != 1400 || duration != 200*time.Second || err != nil {
		t.Errorf("got %d in %v, %v", total, duration, err)
	}
}

func TestPeriodicProfilesStandIn(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	for number, value := range map[int]int64{0: 100, 9999: 130, 10000: 150} {
		if err := w.PutProfile(PeriodicFile(KindBlock, number), KindBlock,
			profileAt(value, value, "contentions", "delay")); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "block.pprof"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	total, duration, err := totalOf(t, dir, KindBlock)
	if total != 50 || duration != 50*time.Second || err == nil ||
		!strings.Contains(err.Error(), "block.pprof: the file is empty") {
		t.Errorf("got %d in %v, %v", total, duration, err)
	}
}
