package cli

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/goscope/goscope/internal/testenv"
)

// bundleParts are real files: heap, cpu and dump of the processes A to C, and heap and g of one at three instants.
func bundleParts(t *testing.T) map[string][]byte {
	read := func(name ...string) []byte {
		return testenv.ReadFile(t, filepath.Join(broughtDir, filepath.Join(name...)))
	}
	parts := map[string][]byte{
		"trace": read("bundle-instants-a", "trace.out"), "cpu": read("bundle-instants-a", "profile.prof"),
		"text": []byte("started\n"), "panic": read("deadlock-word-a.txt"), "counted": read("idle-connections-a.txt"),
		"json": []byte(`{"files": ["a"]}`), "heapText": read("heap-stale-a.txt"),
	}
	nodes, err := zip.OpenReader(filepath.Join(broughtDir, "bundle-nodes-a.zip"))
	mustSucceed(t, err)
	defer nodes.Close()
	for i, node := range []string{"A", "B", "C"} {
		for kind, name := range map[string]string{"heap": "heap.pprof", "cpu": "cpu.pprof", "dump": "stacks.txt"} {
			parts[kind+node], err = fs.ReadFile(nodes, fmt.Sprintf("debug/nodes/%d/%s", i+1, name))
			mustSucceed(t, err)
		}
		instant := fmt.Sprintf("2026-12-29T20-12-0%dZ", i+1)
		parts[fmt.Sprint("heap", i+1)] = read("bundle-instants-a", instant, "heap.prof")
		parts[fmt.Sprint("g", i+1)] = read("bundle-instants-a", instant, "goroutine.prof")
	}
	parts["dumpA.gz"], parts["cut"] = gzipped(t, parts["dumpA"]), parts["heapA"][:500]
	for _, node := range []string{"A", "B"} {
		parts["tar"+node] = tarOf(t, fstest.MapFS{"c": {Data: parts["cpu"+node]}, "d": {Data: parts["dump"+node]}})
	}
	return parts
}

func tarOf(t *testing.T, files fs.FS) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	mustSucceed(t, w.AddFS(files))
	mustSucceed(t, w.Close())
	return gzipped(t, out.Bytes())
}

// outlineOf writes each recording as its sections, and the goroutines of each dump.
func outlineOf(t *testing.T, input string) (outline, warnings string) {
	type report struct {
		Trace, Memory any
		CPU           any `json:"cpu_profile"`
		Stacks        *struct {
			Goroutines int64
			Counts     []int64
		}
		Recordings []json.RawMessage
	}
	stdout, warnings := succeed(t, "report", "-json", "-no-compiler", input)
	var all report
	mustSucceed(t, json.Unmarshal([]byte(stdout), &all))
	if all.Recordings == nil {
		all.Recordings = []json.RawMessage{json.RawMessage(stdout)}
	}
	for _, text := range all.Recordings {
		var r report
		mustSucceed(t, json.Unmarshal(text, &r))
		for i, section := range []any{r.Trace, r.CPU, r.Memory} {
			if section != nil {
				outline += "tcm"[i : i+1]
			}
		}
		if r.Stacks != nil {
			outline += fmt.Sprint(r.Stacks.Goroutines, "x", max(1, len(r.Stacks.Counts)))
		}
		outline += " "
	}
	return strings.TrimSpace(outline), warnings
}

var bundleLayouts = []struct{ files, want, leftOut string }{
	{"a=heapA b=cpuA c=dumpA.gz manifest.json=json .DS_Store=text ._a=text", "cm6x1", "manifest.json"},
	{"trace.out=cpuA cpu.pprof=heapA heap.pprof=dumpA", "cm6x1", ""},
	{"pprof/cpu=cpuA pprof/mem=heapA logs/stderr=dumpA logs/old=panic", "cm6x1", "logs/old"},
	{"cpu/p=cpuA heap/p=heapA goroutine-debug1=counted goroutine-debug2=dumpA", "cm6x1", "goroutine-debug1"},
	{"cpu.pprof=cpuA merged.pprof=cpuA notes.txt=text", "c", "notes.txt merged.pprof"},
	{"heap.pb.gz=heapA heap.txt=heapText cpu.pb.gz=cpuA", "cm", "heap.txt"},
	{"cpu.prof=cpuA heap.prof=cut", "c", "heap.prof"},

	// Instants.
	{"heap_0000=heap1 heap_0001=heap2 heap_0002=heap3 g_0000=g1 g_0001=g2 g_0002=g3 t=trace", "tm16x3", ""},
	{"heap-1798575255=heap1 heap-1798575257=heap3 g-1798575256=g1 g-1798575258=g3 cpu=cpu", "cm16x2", ""},
	{"9/heap=heap1 9/g=g1 10/heap=heap3 10/g=g3 trace.out=trace", "tm16x2", ""},
	{"heap/20261229-201201=heap1 heap/20261229-201203=heap3 g/20261229-201201=g1 g/20261229-201203=g3", "m16x2", ""},
	{"before-heap=heap1 after-heap=heap3 before-g=g1 after-g=g3", "m16x2", ""},
	{"20261229T201201/heap.pprof=heap1 20261229T201201/t=trace 20261229T201203/heap.pprof=heap3 " +
		"20261229T201203/t=trace", "tm", "20261229T201201/t"},
	{"one.txt=dumpA two.txt=dumpA.gz", "6x2", ""},

	// Nodes.
	{"eu/c=cpuA eu/h=heapA eu/d=dumpA us/c=cpuB us/h=heapB us/d=dumpB", "cm6x1 cm6x1", ""},
	{"p-10.0.1.2:9000-cpu=cpuA p-10.0.1.2:9000-mem=heapA p-10.0.2.1:9000-cpu=cpuB p-10.0.2.1:9000-mem=heapB",
		"cm cm", ""},
	{"web-1-cpu=cpuA web-1-stacks=dumpA web-2-cpu=cpuB web-2-stacks=dumpB web-3-stacks=dumpC", "6x1 c6x1 c6x1", ""},
	{"cpu/alpha=cpuA cpu/beta=cpuB heap/alpha=heapA heap/beta=heapB", "cm cm", ""},
	{"1/stacks=dumpA 2/stacks=dumpB 3/stacks=dumpC", "6x1 6x1 6x1", ""},
	{"a.txt=dumpA b.txt=dumpB", "6x1 6x1", ""},
	{"a.trace=trace b.trace=trace", "t t", ""},
	{"a/trace.out=trace b/cpu.pprof=cpuA", "t c", ""},
	{"nodes/1/cpu=cpu nodes/1/heapprof/1=heap1 nodes/1/heapprof/2=heap2 nodes/2/cpu=cpuB nodes/2/heapprof/1=heapB",
		"cm cm", ""},
	{"20261229T201201/eu/h=heap1 20261229T201201/eu/g=g1 20261229T201201/us/h=heapB 20261229T201201/us/d=dumpB " +
		"20261229T201203/eu/h=heap3 20261229T201203/eu/g=g3 20261229T201203/us/d=dumpB", "m16x2 m6x2", ""},
	{"a.tgz=tarA b.tgz=tarB README=text", "c6x1 c6x1", "README"},
}

var leftOutFile = regexp.MustCompile(`left out (?:bundle/)?(\S+):`)

func TestBundlesOpenWhole(t *testing.T) {
	parts := bundleParts(t)
	for _, layout := range bundleLayouts {
		files, dir := fstest.MapFS{}, t.TempDir()
		for file := range strings.FieldsSeq(layout.files) {
			name, part, _ := strings.Cut(file, "=")
			files["bundle/"+name] = &fstest.MapFile{Data: parts[part], Mode: 0o600}
		}
		folder, archive, exported := filepath.Join(dir, "bundle"), filepath.Join(dir, "tar"), filepath.Join(dir, "zip")
		mustSucceed(t, os.CopyFS(dir, files))
		mustSucceed(t, os.WriteFile(archive, tarOf(t, files), 0o600))
		succeed(t, "export", "-format", "zip", "-anonymize", "-o", exported, folder)
		for _, input := range []string{folder, archive, exported} {
			got, warnings := outlineOf(t, input)
			var leftOut []string
			for _, match := range leftOutFile.FindAllStringSubmatch(warnings, -1) {
				leftOut = append(leftOut, match[1])
			}
			if got != layout.want || input != exported && strings.Join(leftOut, " ") != layout.leftOut {
				t.Errorf("%s, as %s: got %s\n%s", layout.files, filepath.Base(input), got, warnings)
			}
		}
	}
}

func TestBundlesThatAreNotWholePassNoGate(t *testing.T) {
	parts, dir := bundleParts(t), t.TempDir()
	whole := tarOf(t,
		fstest.MapFS{"a": {Data: parts["dumpA"]}, "b": {Data: parts["heapA"]}, "c": {Data: parts["cpuA"]}})
	for want, data := range map[string][]byte{
		"left out the rest of the archive: the compressed data is cut short": whole[:len(whole)-900],
		"left out b: the compressed data is cut short": tarOf(t,
			fstest.MapFS{"a": {Data: parts["dumpA"]}, "b": {Data: parts["cut"]}}),
		"left out b: it is larger than the limit of 128 MiB": tarOf(t,
			fstest.MapFS{"a": {Data: parts["dumpA"]}, "b": {Data: bytes.Repeat(gzipped(t, make([]byte, 1<<20)), 129)}}),
	} {
		file := filepath.Join(dir, "bundle")
		mustSucceed(t, os.WriteFile(file, data, 0o600))
		status, _, stderr := goscope(t, nil, "report", "-fail-on", "deadlock", file)
		if status != 1 ||
			!strings.Contains(stderr, want) || !strings.Contains(stderr, "cannot be judged") {
			t.Errorf("status %d without %q:\n%s", status, want, stderr)
		}
	}
}

func TestArchivesThatClaimTooMuchAreRefused(t *testing.T) {
	var inTar, inZip bytes.Buffer
	mustSucceed(t, tar.NewWriter(&inTar).WriteHeader(&tar.Header{Name: "a", Size: 65 << 30}))
	w := zip.NewWriter(&inZip)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: 65 << 30})
	mustSucceed(t, err)
	mustSucceed(t, w.Close())
	for _, archive := range []*bytes.Buffer{&inTar, &inZip} {
		status, _, stderr := goscope(t, archive, "report", "-")
		if status != 1 || !strings.Contains(stderr, "limit of 64 GiB") {
			t.Errorf("status %d: %s", status, stderr)
		}
	}
}

func TestOutputDoesNotReplaceAFileOfABundle(t *testing.T) {
	dir := t.TempDir()
	mustSucceed(t, os.CopyFS(dir, os.DirFS(filepath.Join(broughtDir, "bundle-names-a"))))
	status, _, stderr := goscope(t, nil, "profile", "-type", "cpu", "-o", filepath.Join(dir, "mem.pprof"), dir)
	if status == 0 {
		t.Errorf("it was replaced: %s", stderr)
	}
}

func TestARefusalNamesTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"Type: cpu\n-----------+-------------------------------\n   10ms   main.f\n": "'go tool pprof' printed",
		"Total: 1s\nROUTINE ======================== main.f in /a.go\n":              "'go tool pprof' printed",
		`digraph "shop" {`:                           "'go tool pprof' drew",
		"main.main;main.f 12\n":                      "folded stacks",
		"<html><title>/debug/pprof/</title>":         "index page",
		"threadcreate profile: total 7\n7 @ 0x1 0x2": "threadcreate",
		"gc 1 @0.012s 2%: 0.026+0.39+0.10 ms clock":  "gctrace",
		"\x89PNG\r\n\x1a\n\x00":                      "image/png",
		"\x28\xb5\x2f\xfd\x04\x58":                   "Unpack it first",
		"404 page not found\n":                       "the download failed",
		"listening on :8080\n":                       "A dump has lines such as",
	} {
		status, _, stderr := goscope(t, strings.NewReader(text), "report", "-")
		if status != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%q gives status %d: %s", text, status, stderr)
		}
	}
}

func TestAHeapProfileSaysHowOldItIs(t *testing.T) {
	stale := string(testenv.ReadFile(t, filepath.Join(broughtDir, "heap-stale-a.txt")))
	fresh := strings.Replace(stale, "HeapAlloc = 446918760", "HeapAlloc = 11000000", 1)
	for text, want := range map[string]string{
		fresh: "", stale: "stale-heap", strings.ReplaceAll(stale, "\n", "\r\n"): "stale-heap",
		strings.Replace(fresh, "NumGC = 1", "NumGC = 0", 1): "heap-before-gc",
	} {
		_, stdout, _ := goscope(t, strings.NewReader(text), "report", "-json", "-no-compiler", "-")
		if got := regexp.MustCompile(`stale-heap|heap-before-gc`).FindString(stdout); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
