package perfetto

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const noStack = tracetest.Stack("")

// request is 100 ms in which main has a worker serve one task.
func request() []byte {
	s := tracetest.NewSim(2).Found(2, tracetest.Waiting, "runtime.gopark:1 < runtime.bgsweep:2").
		Note(1, "HeapGoal", 8000).Note(1, "HeapAlloc", 2000)
	s.At(10*ms).Go(1, 7, "main.work:1", "main.main:10").At(12*ms).Run(7, 1).Task(7, 1, "request")
	s.Note(7, "UserLog", 1, tasks.SpanCategory, "0102030405060708090a0b0c0d0e0f10-1112131415161718", noStack)
	s.At(15*ms).Sample(7, "main.hash:3 < main.work:2").At(20*ms).Region(7, 1, "wait", "main.work:4").
		Block(7, "chan receive", "main.work:5").Idle(1)
	s.At(30*ms).Wake(1, 7, "main.main:11").At(35*ms).Run(7, 1).EndRegion(7, 1, "wait", "").NextGeneration()
	s.At(40*ms).Syscall(7, "main.work:6").At(42*ms).Steal(7).At(50*ms).Return(7).At(51*ms).Run(7, 1)
	s.At(60*ms).EndTask(7, 1).Exit(7).Idle(1)
	s.At(70*ms).Note(1, "HeapAlloc", 7000).GCFrom(1, "main.main:12").
		Pause(1, "GC sweep termination", "main.main:12", 2*ms).Assist(1, "main.main:13")
	return s.At(80*ms).Assist(1, "").GC(1).Note(1, "HeapAlloc", 3000).Note(1, "HeapGoal", ^uint64(0)).
		Note(1, "ProcsChange", 1, noStack).At(100 * ms).Bytes()
}

func TestKnownFigures(t *testing.T) {
	im := exportOne(t, request(), Options{})
	expect(t, im.slices, `
		Processors/P0: main.main 0-100 goroutine=1
		Processors/P1: main.work 12-20 goroutine=7
		Processors/P1: main.work 35-42 goroutine=7
		Processors/P1: main.work 51-60 goroutine=7
		GC/Cycles: GC cycle 70-80 goroutine=1 @ main.main:12
		GC/Pauses: GC sweep termination 70-72 goroutine=1 @ main.main:12
		Tasks/request: request 12-60 blocked_ns=10ms exec_ns=22ms goroutine=7 sched_wait_ns=6ms `+
		`span_id=1112131415161718 syscall_ns=10ms task=1 trace_id=0102030405060708090a0b0c0d0e0f10 @ main.handle:5
		Logs: otel.span 12-12 goroutine=7 message=0102030405060708090a0b0c0d0e0f10-1112131415161718 task=1
		CPU samples: CPU sample 15-15 goroutine=7 @ main.hash:3 < main.work:2 < runtime.goexit:0
		Goroutines/main.main/G1: G1 0-100
		Goroutines/main.main/G1: running 0-72
		Goroutines/main.main/G1: go 10-10 goroutine=7 @ main.main:10
		Goroutines/main.main/G1: wake 30-30 goroutine=7 @ main.main:11
		Goroutines/main.main/G1: GC assist 72-80 @ main.main:13
		Goroutines/main.main/G1: running 80-100
		Goroutines/main.work/G7: G7 10-60 @ main.main:10
		Goroutines/main.work/G7: runnable 10-12
		Goroutines/main.work/G7: running 12-20
		Goroutines/main.work/G7: blocked: chan receive 20-30 @ main.work:5
		Goroutines/main.work/G7: runnable 30-35
		Goroutines/main.work/G7: running 35-40
		Goroutines/main.work/G7: syscall 40-42 @ main.work:6
		Goroutines/main.work/G7: blocked syscall 42-50 @ main.work:6
		Goroutines/main.work/G7: runnable 50-51
		Goroutines/main.work/G7: running 51-60
		Goroutines/main.work/G7 regions: wait 20-35 goroutine=7 task=1 @ main.work:4
		Goroutines/runtime.bgsweep/G2: G2 0-100
		Goroutines/runtime.bgsweep/G2: blocked: unknown 0-100 @ runtime.gopark:1 < runtime.bgsweep:2`)
	expect(t, im.flows, `
		[Goroutines/main.main/G1: go 10-10 goroutine=7 @ main.main:10 Goroutines/main.work/G7: running 12-20]
		[Goroutines/main.main/G1: wake 30-30 goroutine=7 @ main.main:11 Goroutines/main.work/G7: running 35-40]`)
	for path, want := range map[string][3]int64{
		"GC/Heap": {2000, 7000, 3000}, "GC/Heap goal": {8000, 8000, 0},
		"Processors/GOMAXPROCS": {2, 2, 1}, "Goroutines by state/Blocked": {2, 1, 1},
	} {
		if got := [3]int64{im.level(path, 25*ms), im.level(path, 75*ms), im.level(path, 90*ms)}; got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
	for _, track := range im.tracks {
		if strings.Contains(track.path, "/Heap") != (track.unit == "UNIT_SIZE_BYTES") {
			t.Errorf("%s has the unit %q", track.path, track.unit)
		}
	}
	if im.epoch.Round(ms).Unix() != 1700000000 || len(im.warnings) > 0 {
		t.Errorf("the file starts at %v, with warnings %q", im.epoch, im.warnings)
	}
}

func TestWindow(t *testing.T) {
	im := exportOne(t, request(), Options{From: 32 * ms, To: 38 * ms})
	expect(t, im.of("region", "processor", "gc", "pause", "log", "sample", "wake"), `
		Goroutines/main.work/G7 regions: wait 32-35 goroutine=7 incomplete=true task=1 @ main.work:4
		Processors/P0: main.main 32-38 goroutine=1
		Processors/P1: main.work 35-38 goroutine=7`)
	if task := im.of("task")[0]; task.end-task.start != 6*ms || task.args["incomplete"] != true ||
		task.args["exec_ns"] != nil {
		t.Errorf("the task is %v", task)
	}
	if heap := im.counters["app 1/GC/Heap"]; !slices.Equal(heap, []reading{{32 * ms, 2000}}) {
		t.Errorf("the heap's readings are %v", heap)
	}
}

func TestMisusedAnnotations(t *testing.T) {
	s := tracetest.NewSim(1).At(1*ms).EndRegion(1, 0, "older inner", "main.f:1 < main.main:1").At(2*ms).
		EndRegion(1, 0, "older", "main.main:2").EndTask(1, 3)
	s.At(10*ms).Region(1, 0, "outer", "").Region(1, 0, "a", "").At(11*ms).Region(1, 0, "b", "").At(12*ms).
		EndRegion(1, 0, "a", "")
	s.At(13*ms).EndRegion(1, 0, "b", "").EndRegion(1, 0, "b", "").At(14*ms).EndRegion(1, 0, "outer", "").
		EndRegion(1, 0, "outer", "")
	s.At(20*ms).Region(1, 0, "", "").Task(1, 4, "job").At(21*ms).Task(1, 5, "job").At(22*ms).EndTask(1, 4).
		EndTask(1, 4).GC(1)
	s.Note(1, "UserLog", 0, "", "\x1b[0m\xff"+strings.Repeat("x", 200), noStack)
	expect(t, exportOne(t, s.At(30*ms).Bytes(), Options{}).of("region", "task", "log", "gc"), `
		Goroutines/main.main/G1 regions: older inner 0-1 goroutine=1 incomplete=true
		Goroutines/main.main/G1 regions: older 0-2 goroutine=1 incomplete=true
		Goroutines/main.main/G1 regions: outer 10-14 goroutine=1
		Goroutines/main.main/G1 regions: a 10-12 in outer goroutine=1
		Goroutines/main.main/G1 regions: b 11-12 in a goroutine=1
		Goroutines/main.main/G1 regions: b 12-13 in outer continued=true goroutine=1
		Goroutines/main.main/G1 regions: (no name) 20-30 goroutine=1 incomplete=true
		Tasks/(began before the trace): (began before the trace) 0-2 goroutine=1 incomplete=true task=3
		Tasks/job: job 20-22 exec_ns=2ms goroutine=1 task=4 @ main.handle:5
		Tasks/job: job 21-30 goroutine=1 incomplete=true task=5 @ main.handle:5
		GC/Cycles: GC cycle 22-30 goroutine=1 incomplete=true
		Logs: log 22-22 goroutine=1 message=[0m`+"\uFFFD"+strings.Repeat("x", 200))
}

func TestDeepRegions(t *testing.T) {
	const depth = maxRegionDepth + 3
	s := tracetest.NewSim(1)
	for i := range time.Duration(depth) {
		s.At(i*ms).Region(1, 0, "recurse", "")
	}
	for i := range time.Duration(depth) {
		s.At((1000-depth+1+i)*ms).EndRegion(1, 0, "recurse", "")
	}
	im := exportOne(t, s.Bytes(), Options{From: 50 * ms})
	regions := im.of("region")
	for i, r := range regions {
		if want := time.Duration(1000-i) * ms; r.end.Round(ms) != want {
			t.Errorf("at depth %d, %v should end at %v", i, r, want)
		}
	}
	expect(t, im.warnings, "left out 3 regions nested more than 64 deep")
	if len(regions) != maxRegionDepth {
		t.Errorf("%d regions", len(regions))
	}
}

func TestManyGoroutinesShareTracks(t *testing.T) {
	const count = 2*pageEntries + 500
	s := tracetest.NewSim(2)
	for g := tracetest.G(10); g < 10+count; g += 2 {
		s.Go(1, g, "main.even", "main.main:1").Go(1, g+1, "main.odd", "main.main:2")
		s.Run(g, 1).Task(g, int(g), "job").Region(g, 0, "left open", "").EndTask(g, int(g)).Exit(g).Run(g+1, 1).
			Exit(g + 1)
	}
	im := exportOne(t, s.Bytes(), Options{})
	lives := im.of("goroutine")
	for i, life := range lives[1:] {
		if want := "app 1/Goroutines/main." + []string{"even", "odd"}[i%2] + "/Track 1"; life.track != want ||
			life.name != fmt.Sprint("G", 10+i) {
			t.Fatalf("%v should be G%d on %s", life, 10+i, want)
		}
	}
	if len(lives) != count+1 || len(im.flows) != count || len(im.of("region")) != count/2 || len(im.tracks) > 30 {
		t.Errorf("%d goroutines, %d flows and %d regions on %d tracks",
			len(lives), len(im.flows), len(im.of("region")), len(im.tracks))
	}
}

func TestParkedGoroutinesGiveWay(t *testing.T) {
	s := tracetest.NewSim(2)
	for g := range tracetest.G(10) {
		s.Found(10+g, tracetest.Waiting, "main.serve:1")
	}
	s.At(5*ms).Wake(1, 19, "").Run(19, 1).At(6*ms).Wake(1, 15, "").At(7*ms).Wake(1, 12, "").Exit(19).Run(12, 1)
	im := exportOne(t, s.At(10*ms).Bytes(), Options{MaxTracks: 2})
	expect(t, im.of("goroutine", "processor"), `
		Goroutines/main.main/G1: G1 0-10
		Goroutines/main.serve/Track 1: G19 0-7
		Goroutines/main.serve/Track 2: G15 0-10
		Processors/P0: main.main 0-10 goroutine=1
		Processors/P1: main.serve 5-7 goroutine=19
		Processors/P1: main.serve 7-10 goroutine=12`)
	expect(t, im.warnings, "left out the states and regions of 8 goroutines, since a group has at most 2 tracks; "+
		"-max-tracks changes that")
	if got := im.level("Goroutines by state/Blocked", 9*ms); got != 7 {
		t.Errorf("%d are blocked", got)
	}
}

func TestCountersKeepTheirExtremes(t *testing.T) {
	s := tracetest.NewSim(1)
	for i, size := range []int{50, 60, 900, 70, 5, 40, 30} {
		s.At(ms+time.Duration(i)*time.Microsecond).Note(1, "HeapAlloc", size)
	}
	im := exportOne(t, s.At(10*time.Second).Bytes(), Options{})
	expect(t, im.counters["app 1/GC/Heap"], "{1002000 900}\n{1004000 5}\n{1006000 30}")
}

func TestRecordingsAreAligned(t *testing.T) {
	x := newExporter(t)
	// In this format only the manifest has the time.
	old := tracetest.Assemble("Trace Go1.23\nEventBatch 1 18446744073709551615 1000\nFrequency 1000000000\n" +
		"EventBatch 1 1 1000\nProcStatus 0 0 1\nGoStatus 0 1 1 2\nGoDestroy 5000000\n" +
		"EventBatch 1 18446744073709551615 1000\nStacks\nEventBatch 1 18446744073709551615 1000\nStrings\n")
	early, unknown := x.source("early", old), x.source("unknown", old)
	start := time.Unix(1700000000-2, 0)
	early.Manifest = &recording.Manifest{
		Service: "db\xff", Start: start.Add(-time.Second),
		Files: []recording.FileEntry{{Name: recording.TraceFile, Start: start}},
	}
	sources := []*export.Source{x.source("api", request()), early, unknown}
	onFirstProcessor := func(im *imported) []*slice {
		return slices.DeleteFunc(im.of("processor"), func(s *slice) bool { return !strings.HasSuffix(s.track, "P0") })
	}

	im := x.export(t, Options{}, sources...)
	expect(t, onFirstProcessor(im), `
		api 1/Processors/P0: main.main 2000-2100 goroutine=1
		db`+"\uFFFD"+` 2/Processors/P0: main.main 0-5 goroutine=1
		unknown 3/Processors/P0: main.main 0-5 goroutine=1`)
	if !im.epoch.Equal(start) || !slices.ContainsFunc(im.warnings, func(w string) bool {
		return strings.Contains(w, "no wall clock")
	}) {
		t.Errorf("the file starts at %v, with warnings %q", im.epoch, im.warnings)
	}

	im = x.export(t, Options{From: time.Second, To: 2050 * ms}, sources[:2]...)
	expect(t, onFirstProcessor(im), "api 1/Processors/P0: main.main 2000-2050 goroutine=1")
	expect(t, im.warnings, "left out: none of it lies between -from and -to")
}

func TestDamageEndsTheExport(t *testing.T) {
	whole := request()
	s := tracetest.NewSim(1).At(35 * ms).NextGeneration()
	// The second generation is well formed, and proves impossible only half-way.
	impossible := s.At(40*ms).Go(1, 2, "main.late", "").At(50*ms).Note(1, "GoUnblock", 99, 1, noStack).Bytes()
	for name, data := range map[string][]byte{"cut": whole[:len(whole)-20], "impossible": impossible} {
		im := exportOne(t, data, Options{})
		last := slices.MaxFunc(im.slices, func(a, b *slice) int { return int(a.end - b.end) })
		if len(im.warnings) != 1 || last.end > 36*ms {
			t.Errorf("%s: the last slice is %v, and the warnings are %q", name, last, im.warnings)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteError(t *testing.T) {
	sources := []*export.Source{newExporter(t).source("app", request())}
	if err := Write(t.Context(), fullDisk{}, sources, Options{MaxTracks: 1}); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
