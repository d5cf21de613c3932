package otlp

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	profilespb "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"

	"github.com/goscope/goscope/internal/export/otlp/wire"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
)

// samplesOf describes each sample in a line.
func samplesOf(t *testing.T, e *exported) (lines []string) {
	for _, data := range decode[profilespb.ProfilesData](t, e) {
		d, p := data.Dictionary, data.ResourceProfiles[0].ScopeProfiles[0].Profiles[0]
		for _, s := range p.Samples {
			line := fmt.Sprintf("%s %d+%d %v",
				d.StringTable[p.SampleType.TypeStrindex], p.TimeUnixNano/1e9, p.DurationNano/1e9, s.Values)
			for _, i := range d.StackTable[s.StackIndex].LocationIndices {
				at := d.LocationTable[i].Lines[0]
				line += fmt.Sprintf(" %s:%d", d.StringTable[d.FunctionTable[at.FunctionIndex].NameStrindex], at.Line)
			}
			for _, i := range s.AttributeIndices {
				line += fmt.Sprintf(" %s=%s",
					d.StringTable[d.AttributeTable[i].KeyStrindex], d.AttributeTable[i].Value.GetStringValue())
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// pprofFile has the values once at each function.
func pprofFile(t *testing.T, measures string, second, seconds int64, values []int64, functions ...string) []byte {
	p := &pprof.Profile{
		TimeNanos: second * 1e9, DurationNanos: seconds * 1e9,
		PeriodType: &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: 1,
	}
	for measure := range strings.FieldsSeq(measures) {
		name, unit, _ := strings.Cut(measure, "/")
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: name, Unit: unit})
	}
	b := profile.NewBuilder(p)
	for i, function := range functions {
		p.Sample = append(p.Sample, &pprof.Sample{
			Value:    values,
			Location: []*pprof.Location{b.Location(stack.Frame{PC: uint64(i + 1), Func: function, Line: 1})},
		})
	}
	var file bytes.Buffer
	if err := p.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestPeriodicProfilesCountNothingTwice(t *testing.T) {
	cpu := func(second, seconds, n int64) []byte {
		return pprofFile(t, "cpu/nanoseconds", second, seconds, []int64{n}, "f")
	}
	heap := func(second, allocated, inUse int64) []byte {
		return pprofFile(t, "alloc_space/bytes inuse_space/bytes", second, 0, []int64{allocated, inUse}, "f")
	}
	goroutines := func(second, seconds, n int64) []byte {
		return pprofFile(t, "goroutine/count", second, seconds, []int64{n}, "f")
	}
	for name, test := range map[string]struct {
		files         map[string][]byte
		want, warning string
	}{
		"all of the CPU's pieces": {
			files: map[string][]byte{
				"cpu/0001.pprof": cpu(10, 1, 3), "cpu/0002.pprof": cpu(11, 1, 4), "cpu.pprof": cpu(10, 2, 7),
			},
			want: "cpu 10+1 [3] f:1, cpu 11+1 [4] f:1",
		},
		"CPU time in two units": {
			files: map[string][]byte{
				"cpu.pprof": pprofFile(t, "samples/count cpu/nanoseconds", 10, 1, []int64{3, 30}, "f"),
			},
			want: "cpu 10+1 [30] f:1",
		},
		"a piece is missing": {files: map[string][]byte{"cpu/0002.pprof": cpu(11, 1, 4), "cpu.pprof": cpu(10, 2, 7)},
			want: "cpu 10+2 [7] f:1"},
		"an opening snapshot": {
			files: map[string][]byte{
				"heap/0000.pprof": heap(10, 100, 9), "heap/0001.pprof": heap(11, 130, 8),
				"heap/0002.pprof": heap(13, 135, 7), "heap.pprof": heap(13, 135, 7),
			},
			want: "alloc_space 10+1 [30] f:1, inuse_space 11+0 [8] f:1, alloc_space 11+2 [5] f:1, inuse_space 13+0 " +
				"[7] f:1",
		},
		"a damaged snapshot": {
			files: map[string][]byte{
				"heap/0001.pprof": heap(11, 130, 8), "heap/0002.pprof": []byte("?"),
				"heap/0003.pprof": heap(13, 135, 7),
			},
			want: "alloc_space 11+0 [130] f:1, inuse_space 11+0 [8] f:1, alloc_space 11+2 [5] f:1, inuse_space " +
				"13+0 [7] f:1",
			warning: "heap/0002.pprof",
		},
		"states": {
			files: map[string][]byte{
				"goroutine/0001.pprof": goroutines(11, 0, 5), "goroutine.pprof": goroutines(12, 0, 6),
			},
			want: "goroutine 11+0 [5] f:1, goroutine 12+0 [6] f:1",
		},
		"a difference": {files: map[string][]byte{"goroutine.pprof": goroutines(12, 5, 6)},
			warning: "it is a difference"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			test.files["manifest.json"] = []byte(`{"format": 1}`)
			for name, content := range test.files {
				_ = os.Mkdir(filepath.Join(dir, filepath.Dir(name)), 0o700) // it may be there
				if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			e := run(t, wire.Profiles, dir, nil)
			warnings := strings.Join(e.warnings, "\n")
			if got := strings.Join(samplesOf(t, e), ", "); got != test.want ||
				!strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
				t.Errorf("got %q with warnings %q, want %q", got, warnings, test.want)
			}
		})
	}
}

func TestProfilesOfATrace(t *testing.T) {
	s := tracetest.NewSim(1).Go(1, 2, "main.serve", "main.main:3").Exit(1).Run(2, 0).At(ms).
		Block(2, "network", "net.Read:7 < main.serve:9").Idle(0)
	got := samplesOf(t, run(t, wire.Profiles, s.At(5*ms).Wake(0, 2, "").At(6*ms).Run(2, 0).At(7*ms).Bytes(), nil))
	if want := fmt.Sprintf("net_delay 1700000000+0 [%d] net.Read:7 main.serve:9 group=main.serve state=network",
		4*ms); !slices.Contains(got, want) {
		t.Errorf("no %q in %q", want, got)
	}
}

func TestLargeProfileIsSplit(t *testing.T) {
	functions := []string{"twice", "twice"}
	for i := range 5000 {
		functions = append(functions, fmt.Sprint(strings.Repeat("f", 1000), i))
	}
	e := run(t, wire.Profiles, pprofFile(t, "cpu/nanoseconds", 0, 1, []int64{1}, functions...), nil)
	samples := samplesOf(t, e)
	if len(samples) != 5001 || !strings.HasSuffix(samples[0], "[2] twice:1") || len(e.requests) != 2 ||
		len(e.requests[0]) > 4<<20 {
		t.Errorf("%d samples in %d requests; the first is %q", len(samples), len(e.requests), samples[0])
	}
	start := decode[profilespb.ProfilesData](t, e)[0].ResourceProfiles[0].ScopeProfiles[0].Profiles[0].TimeUnixNano
	if age := time.Since(time.Unix(0, int64(start))); age < time.Second || age > time.Hour || len(e.warnings) != 1 {
		t.Errorf("a profile without a time is %v old, with warnings %q", age, e.warnings)
	}
}
