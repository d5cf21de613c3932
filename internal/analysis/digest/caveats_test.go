package digest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/procs"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func idsOf(t *testing.T, input string, summary *analysis.Summary) string {
	t.Helper()
	in, err := recording.Open(input, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var ids []string
	digest := Of(t.Context(), in.Recordings[0], summary, compiler.New(compiler.Off, nil), Options{Top: 5})
	for _, c := range digest.Caveats {
		ids = append(ids, c.ID)
	}
	return strings.Join(ids, " ")
}

func TestCaveats(t *testing.T) {
	const window, period = 10 * time.Second, 10 * time.Millisecond
	start := time.Unix(1e9, 0)
	for _, tc := range []struct {
		want                string
		depth               int
		sampled, used, held time.Duration
	}{
		{"", 63, 5 * time.Second, 5200 * time.Millisecond, 5500 * time.Millisecond},
		{"few-cpu-samples", 3, 990 * time.Millisecond, time.Second, time.Second},
		{"truncated-stacks", 64, 5 * time.Second, 5 * time.Second, 5 * time.Second},
		{"cpu-mismatch", 3, 2 * time.Second, 5 * time.Second, 5 * time.Second},
		{"short-of-cpu", 3, 5 * time.Second, 5 * time.Second, 10 * time.Second},
	} {
		dir := t.TempDir()
		p := profile.Profile{Type: profile.CPU, Measure: profile.Time(profile.CPU), Start: start, Duration: window,
			Period: period, Samples: []profile.Sample{
				{Stack: slices.Repeat(stack.Stack{{Func: "main.f", File: "f.go", Line: 1}}, tc.depth),
					Value: int64(tc.sampled), Count: int64(tc.sampled / period)},
			}}
		var data strings.Builder
		if p.WritePprof(&data) != nil || recording.NewWriter(dir).
			Put(recording.FileEntry{Name: "cpu.pprof"}, []byte(data.String())) != nil ||
			recording.WriteManifest(dir, &recording.Manifest{
				Format: 1, Start: start, End: start.Add(window), CPUTime: tc.used,
			}) != nil {
			t.Fatal("cannot write the recording")
		}
		summary := &analysis.Summary{
			Trace: analysis.Trace{Duration: window}, Processors: &procs.Processors{Program: tc.held},
		}
		if got := idsOf(t, dir, summary); got != tc.want {
			t.Errorf("%+v gives %q", tc, got)
		}
	}
}

func TestTheTracersOwnCost(t *testing.T) {
	const slowed = "recording probably slowed the program by about 25%: it has 20% of the CPU samples"
	for function, want := range map[string]string{
		"runtime.(*traceAdvancerState).start.func1": slowed,
		"runtime.traceLocker.GoPark":                slowed,
		"runtime.tracebackPCs":                      "",
		"main.trace":                                "",
	} {
		p := &profile.Profile{Type: profile.CPU, Samples: []profile.Sample{
			{Stack: stack.Stack{{Func: "main.f"}}, Value: 8e9, Count: 800},
			{Stack: stack.Stack{{Func: "runtime.step"}, {Func: function}}, Value: 2e9, Count: 200},
		}}
		d := &digester{Digest: new(Digest)}
		d.checkCPUProfile(p)
		if got, _, _ := strings.Cut(strings.Join(d.caveatTexts(), ""), "."); got != want {
			t.Errorf("%s gives %q", function, got)
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, file := range testenv.Corpus(t, "profiles/*") {
		if got := idsOf(t, file, nil); strings.Contains(got, "no-symbols") != strings.HasPrefix(filepath.Base(file),
			"unsymbolized") {
			t.Errorf("%s has the caveats %q", file, got)
		}
	}
}

func TestDifferences(t *testing.T) {
	frames := stack.Stack{{Func: "main.f", File: "f.go", Line: 1}}
	for _, p := range []profile.Profile{
		{Type: profile.CPU, Measure: profile.Time(profile.CPU), Period: 1e7,
			Samples: []profile.Sample{{Stack: frames, Value: -2e9, Count: -200}}},
		{Type: profile.Goroutine, Measure: profile.Measure{Name: "goroutine", Unit: "count"}, Duration: time.Second,
			Samples: []profile.Sample{{Stack: frames, Value: 3}}},
	} {
		var data strings.Builder
		dir, name := t.TempDir(), recording.ProfileFile(recording.FileKind(p.Type))
		if p.WritePprof(&data) != nil || recording.NewWriter(dir).
			Put(recording.FileEntry{Name: name}, []byte(data.String())) != nil {
			t.Fatal("cannot write the profile")
		}
		if got := idsOf(t, filepath.Join(dir, name), nil); got != "difference" {
			t.Errorf("%s gives %q", p.Type, got)
		}
	}
}
