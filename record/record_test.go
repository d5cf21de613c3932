package record

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// goscope's conformance test checks what is in the files.

func manifestOf(t *testing.T, dir string) (m manifest, files string) {
	t.Helper()
	m, err := readManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range m.Files {
		files += " " + f.Name
	}
	return m, files
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for ", what)
		}
	}
}

func stop(t *testing.T, r *Recorder) {
	t.Helper()
	if err := r.Stop(); err != nil {
		t.Fatal(err)
	}
}

func TestStopGivesEverythingBack(t *testing.T) {
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(3))
	r := Start(Options{Dir: t.TempDir(), MutexFraction: 7})
	await(t, "the trace", trace.IsEnabled)
	stop(t, r)
	stop(t, r)
	if trace.IsEnabled() || runtime.SetMutexProfileFraction(-1) != 3 || pprof.StartCPUProfile(io.Discard) != nil {
		t.Error("a profiler is still the recorder's")
	}
	pprof.StopCPUProfile()
}

func TestProfilersThatOthersHold(t *testing.T) {
	if err := errors.Join(pprof.StartCPUProfile(io.Discard), trace.Start(io.Discard)); err != nil {
		t.Fatal(err)
	}
	defer trace.Stop()
	defer pprof.StopCPUProfile()
	var told atomic.Int32
	r := Start(Options{Dir: t.TempDir(), OnError: func(error) { told.Add(1); panic("a faulty callback") }})
	err := r.Stop()
	m, files := manifestOf(t, r.Dir())
	if err == nil || !strings.Contains(err.Error(), "already in use") || told.Load() < 2 || len(m.Warnings) != 2 ||
		!strings.Contains(files, " heap.pprof") || strings.Contains(files, "trace") || strings.Contains(files, "cpu") {
		t.Errorf("%v; told %d times; warnings %q; files%s", err, told.Load(), m.Warnings, files)
	}
	if !trace.IsEnabled() || pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("the recorder stopped another's profiler")
	}
}

//go:noinline
func allocateEarlier() { ballast = make([]byte, 32<<20) }

func TestEarlierAllocationsAreInTheOpeningSnapshot(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	allocateEarlier()
	ballast = nil
	r := Start(Options{Dir: t.TempDir(), Profilers: Heap})
	stop(t, r)
	zipped, err := os.ReadFile(filepath.Join(r.Dir(), "heap", "0000.pprof"))
	if err != nil {
		t.Fatal(err)
	}
	in, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(in)
	// A sample's packed values begin with one object and its size, both as allocated.
	if want := binary.AppendUvarint(nil, 32<<20); !bytes.Contains(data, append([]byte{1}, want...)) {
		t.Error("the allocation would count for the recording")
	}
}

func TestCPUProfileThatAnotherStops(t *testing.T) {
	r := Start(Options{Dir: t.TempDir(), Profilers: CPU, Period: time.Hour})
	await(t, "a recording", func() bool { return r.Dir() != "" })
	pprof.StopCPUProfile()
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	taken := time.Now()
	err := r.Stop()
	if m, files := manifestOf(t, r.Dir()); !errors.Is(err, errCPUStopped) || files != " cpu.pprof" ||
		m.Files[0].End.After(taken) {
		t.Errorf("%v; the manifest is %+v", err, m)
	}
	if pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("the recorder stopped another's profiler")
	}
}

func TestContinuousOutlastsABrokenDisk(t *testing.T) {
	root := filepath.Join(t.TempDir(), "recordings")
	if err := os.WriteFile(root, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	r := StartContinuous(Options{Dir: root, Period: 100 * time.Millisecond})
	await(t, "an error", func() bool { return r.Err() != nil })
	if err := os.Remove(root); err != nil {
		t.Fatal(err)
	}
	await(t, "a recording", func() bool { return r.Dir() != "" })
	_ = r.Stop()
	if m, files := manifestOf(t, r.Dir()); m.End.IsZero() || !strings.Contains(files, " cpu.pprof") ||
		strings.Contains(files, "trace") {
		t.Errorf("the recording has%s", files)
	}
}

func TestFullTraceLeavesRoomForProfiles(t *testing.T) {
	const limit = 512 << 10
	r := Start(Options{Dir: t.TempDir(), MaxBytes: limit})
	await(t, "the cap", func() bool {
		for range 10_000 {
			runtime.Gosched()
		}
		return r.Err() != nil && !trace.IsEnabled()
	})
	err := r.Stop()
	m, files := manifestOf(t, r.Dir())
	size, _ := usageOf(r.Dir())
	if !errors.Is(err, ErrFull) || m.TraceFlushed || !strings.Contains(files, " heap.pprof") || size > limit {
		t.Errorf("%v; %d bytes in%s", err, size, files)
	}
}

func TestTraceThatTheProgramStopped(t *testing.T) {
	r := Start(Options{Dir: t.TempDir(), Profilers: Trace})
	await(t, "the trace", trace.IsEnabled)
	trace.Stop()
	err := r.Stop()
	if m, _ := manifestOf(t, r.Dir()); err == nil || m.TraceFlushed {
		t.Errorf("got %v, and the manifest %+v", err, m)
	}
}
