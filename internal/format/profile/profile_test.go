package profile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	proto "github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func load(t *testing.T, data []byte, typ Type) *Profile {
	t.Helper()
	file, err := Parse(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	p, err := file.Profile(typ, "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var pprofRow = regexp.MustCompile(`(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \((?:partial-)?inline\))?$`)

func TestTopAgreesWithPprof(t *testing.T) {
	for _, name := range testenv.Corpus(t, "profiles/*.gz") {
		p := load(t, testenv.ReadFile(t, name), Other)
		measure := p.Measure.Name
		if measure == "cpu" { // which the file may only imply
			measure = "samples"
		}
		p.file.AsItIs = true
		p, err := p.file.Profile(Other, measure)
		if err != nil {
			t.Fatal(err)
		}
		out, err := exec.Command("go", "tool", "pprof", "-top", "-symbolize=none", "-nodecount=40",
			"-sample_index="+p.Measure.Name, "-unit="+p.Measure.Unit, name).Output()
		theirs := pprofRow.FindAllStringSubmatch(string(out), -1)
		if err != nil || len(theirs) < 10 {
			t.Fatalf("%v\n%s", err, out)
		}
		ours := map[string]string{}
		_, rows := p.Top(false)
		for _, row := range rows {
			ours[row.Func] = fmt.Sprint(row.Flat, row.Cum)
		}
		for _, row := range theirs {
			// We keep bare addresses apart.
			if want := row[1] + " " + row[2]; ours[row[3]] != want && row[3] != "<unknown>" {
				t.Errorf("%s: %s has %q, want %q", name, row[3], ours[row[3]], want)
			}
		}
	}
}

func sample(value int64, label string, functions ...string) Sample {
	s := Sample{Value: value, Labels: map[string][]string{"route": {label}}}
	for i, f := range functions {
		s.Stack = append(s.Stack, stack.Frame{Func: "main." + f, File: "main.go", Line: int64(10 + i)})
	}
	return s
}

func recursive() *Profile {
	return &Profile{
		Type: CPU, Measure: Time(CPU),
		Samples: []Sample{sample(5, "a", "leaf", "walk", "walk", "main"), sample(3, "b", "walk", "main"),
			sample(2, "a", "main")},
	}
}

func TestRecursionCountsOnce(t *testing.T) {
	functions, matches := recursive().Functions(regexp.MustCompile("walk"), 5)
	f := functions[0]
	const want = "1 3 8 [{main.main 8}] [{main.leaf 5}] [{{0 main.walk main.go 10} 3 3} {{0 main.walk main.go 11} 0 " +
		"5} {{0 main.walk main.go 12} 0 5}]"
	if got := fmt.Sprint(matches, f.Flat, f.Cum, f.Callers, f.Callees, f.Lines); got != want {
		t.Errorf("got %s", got)
	}
}

func TestFiltersReachTheFile(t *testing.T) {
	var file, filtered bytes.Buffer
	if err := recursive().WritePprof(&file); err != nil {
		t.Fatal(err)
	}
	for want, filter := range map[string]Filter{
		"main.main;main.walk;main.walk;main.leaf 5\n": {
			Focus: regexp.MustCompile("walk"), Labels: map[string][]string{"route": {"a", "c"}},
		},
		"main.main 2\nmain.main;main.walk 3\n": {Ignore: regexp.MustCompile("leaf")},
	} {
		p := load(t, file.Bytes(), CPU)
		p.Keep(filter)
		filtered.Reset()
		var folded strings.Builder
		if p.WritePprof(&filtered) != nil || load(t, filtered.Bytes(), CPU).WriteFolded(&folded) != nil ||
			folded.String() != want {
			t.Errorf("got %q, want %q", folded.String(), want)
		}
	}
}

var held [][]byte

//go:noinline
func hold() { held = append(held, make([]byte, 32<<20)) }

func heapNow(t *testing.T, debug int) *File {
	runtime.GC()
	var data bytes.Buffer
	if err := pprof.Lookup("heap").WriteTo(&data, debug); err != nil {
		t.Fatal(err)
	}
	file, err := Parse(&data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestMemoryInUseIsNeverSubtracted(t *testing.T) {
	defer func() { held = nil }()
	hold()
	hold()
	before := heapNow(t, 0)
	hold()
	after := heapNow(t, 0)
	delta, err := after.Since(before)
	if err != nil || delta.InUseIsDifference() {
		t.Fatal(err)
	}
	blocks := func(f *File, typ Type) int64 {
		p, _ := f.Profile(typ, "")
		_, rows := p.Top(false)
		if !strings.HasSuffix(rows[0].Func, ".hold") {
			t.Errorf("the top is %s", rows[0].Func)
		}
		return rows[0].Flat / (32 << 20)
	}
	if allocated, inUse, asText := blocks(delta, Allocs), blocks(delta, Heap),
		blocks(heapNow(t, 1), Heap); allocated != 1 || inUse != 3 || asText != 3 {
		t.Errorf("%d blocks were allocated, and %d are in use, or %d by the text form", allocated, inUse, asText)
	}
	delta.data.Comments = nil
	if delta.PreferredType() != Allocs || after.PreferredType() != Heap {
		t.Errorf("a difference shows %s, and a snapshot %s", delta.PreferredType(), after.PreferredType())
	}
	if _, err := before.Since(after); err == nil {
		t.Error("a profile that shrank passes for the same process")
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestBadFiles(t *testing.T) {
	var good bytes.Buffer
	if err := recursive().WritePprof(&good); err != nil {
		t.Fatal(err)
	}
	endless, feed := io.Pipe()
	defer endless.Close()
	go func() { _, _ = io.Copy(gzip.NewWriter(feed), zeros{}) }()
	for want, r := range map[string]io.Reader{
		"empty":         strings.NewReader(""),
		"cut short":     bytes.NewReader(good.Bytes()[:good.Len()/2]),
		"not a pprof":   strings.NewReader("<html>"),
		"entries":       strings.NewReader(strings.Repeat("\x12\x00", maxEntries+1)),
		"once expanded": endless,
		"304 entries":   bytes.NewReader(protowire.AppendString([]byte{0x12}, strings.Repeat("\x1a\x00", maxEntries))),
		"frames": bytes.NewReader(protowire.AppendBytes([]byte{0x12},
			protowire.AppendBytes([]byte{0x0a}, make([]byte, maxFrames+1)))),
	} {
		if _, err := Parse(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnitsOfOtherTools(t *testing.T) {
	for measure, want := range map[Measure]string{
		{"delay", "milliseconds"}: "block 10000000 10.0ms",
		{"delay", "cycles"}:       "other 10 10 cycles",
	} {
		var data bytes.Buffer
		b := NewBuilder(&proto.Profile{
			SampleType: []*proto.ValueType{{Type: "contentions", Unit: "count"},
				{Type: measure.Name, Unit: measure.Unit}},
			Sample: []*proto.Sample{{Value: []int64{1, 10}}},
		})
		if err := b.File().Write(&data); err != nil {
			t.Fatal(err)
		}
		p := load(t, data.Bytes(), Block)
		total, _ := p.Total()
		if got := fmt.Sprintf("%s %d %s%s", p.file.Type, total, p.Measure.Format(total),
			p.Measure.Noun()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMutexTextIsScaledOnce(t *testing.T) {
	const text = "--- mutex:\ncycles/second=2000000000\nsampling period=5\n800000000 75 @ " +
		"0x11\n#\t0x10\tsync.(*Mutex).Unlock+0x1\t/mutex.go:65\n"
	if delay, waits := load(t, []byte(text), Mutex).Total(); delay != 400e6 || waits != 75 {
		t.Errorf("got %d ns in %d waits", delay, waits)
	}
}
