package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
)

var awkwardDir = testenv.Root("internal", "format", "trace", "testdata", "awkward")

func goscope(t *testing.T, stdin io.Reader, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	return Main(t.Context(), append([]string{"goscope"}, args...), stdin, &out, &errs), out.String(), errs.String()
}

func reportOf(t *testing.T, file string) model.Report {
	t.Helper()
	status, stdout, stderr := goscope(t, nil, "report", "-json", file)
	var r model.Report
	if err := json.Unmarshal([]byte(stdout), &r); status != 0 || err != nil || strings.Contains(stdout, ": null") {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	for _, warning := range r.Warnings {
		if !strings.Contains(stderr, warning) {
			t.Errorf("%q is not on standard error", warning)
		}
	}
	return r
}

func TestAwkwardTraces(t *testing.T) {
	clean := reportOf(t, filepath.Join(awkwardDir, "clean.trace")).Summary
	incomplete := func(list []annotation.Annotation) bool {
		return len(list) == 1 && list[0].Count == 1 && list[0].Incomplete == 1 && list[0].Distribution == nil &&
			list[0].Slowest[0].Duration > 0
	}
	sameAsClean := func(s *analysis.Summary) bool { return reflect.DeepEqual(s, clean) }
	twoRegions := func(s *analysis.Summary) bool {
		return len(s.Regions) == 2 && s.Regions[0].Incomplete+s.Regions[1].Incomplete == 0
	}
	bothIncomplete := func(s *analysis.Summary) bool { return incomplete(s.Tasks) && incomplete(s.Regions) }
	for name, want := range map[string]struct {
		warning string
		holds   func(*analysis.Summary) bool
	}{
		"clean":      {"", nil},
		"gzipped":    {"", sameAsClean},
		"text-after": {`"some output" at offset 3400`, nil},
		"text-inside": {`"some output" at offset 67`, func(s *analysis.Summary) bool {
			return s.Trace.Duration.Round(10*time.Millisecond) == 1250*time.Millisecond
		}},

		"region-ended-twice": {`region "a" was ended twice`, twoRegions},
		"regions-overlap":    {`region "a" ended before`, twoRegions},
		"task-never-ends":    {"", bothIncomplete},
		"flight-snapshot":    {"", bothIncomplete},
		"exit-without-stop":  {"never stopped, so up to a second may be missing", nil},
		"panic":              {"never stopped, so up to a second may be missing", nil},
		"two-traces-joined":  {"a second trace starts at offset 3631", sameAsClean},
		"iter-pull": {"", func(s *analysis.Summary) bool {
			main := s.Groups[slices.IndexFunc(s.Groups, func(g groups.Group) bool { return g.Name == "main.main" })]
			return main.Block["coroutine"] > 0 && main.Block["sync"]+main.Block["unknown"] == 0 &&
				s.SchedLatency.Count < 50
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := reportOf(t, filepath.Join(awkwardDir, name+".trace"))
			if len(r.Warnings) != min(1, len(want.warning)) ||
				!strings.Contains(strings.Join(r.Warnings, ""), want.warning) {
				t.Errorf("warnings: %q, want %q", r.Warnings, want.warning)
			}
			if len(r.Groups) == 0 || want.holds != nil && !want.holds(r.Summary) {
				t.Errorf("got %+v", r.Summary)
			}
		})
	}
	snapshot := filepath.Join(awkwardDir, "flight-snapshot.trace")
	if _, stdout, _ := goscope(t, nil, "report", snapshot); strings.Count(stdout, "at least") != 2 {
		t.Errorf("a snapshot's task and region are not 'at least' so long:\n%s", stdout)
	}
}

func TestAwkwardFilesThatAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"never-flushed": `ended before the trace was stopped\n.*'goscope run'`,
		"error-page":    `this is text.*"<html><body>502 Bad Gateway.*\n.*the download failed`,
		"utf16":         `UTF-16.*\n.*-o FILE' instead of '> FILE'`,
	} {
		status, stdout, stderr := goscope(t, nil, "report", filepath.Join(awkwardDir, name+".trace"))
		if status != 1 || stdout != "" || !regexp.MustCompile(want).MatchString(stderr) ||
			strings.Count(stderr, "\n") != 2 {
			t.Errorf("%s: status %d\n%s%s", name, status, stdout, stderr)
		}
	}
}

func TestEveryViewOfEveryCorpusTrace(t *testing.T) {
	for _, file := range testenv.Corpus(t, "traces/*") {
		r := reportOf(t, file)
		var count int64
		for _, group := range r.Groups {
			count += group.Count
			if group.Total > time.Duration(group.Count)*r.Trace.Duration {
				t.Errorf("%s: %s outlives the trace", file, group.Name)
			}
		}
		if count != r.Trace.Goroutines || len(r.Warnings) > 0 || r.Processors == nil && r.GC.Cycles > 0 ||
			len(r.GC.MMU) == 0 {
			t.Errorf("%s: %+v, %q", file, r.Trace, r.Warnings)
		}
		for _, args := range [][]string{{"report", "-show", "all"}, {"profile", "-type", "wall"}} {
			status, stdout, stderr := goscope(t, nil, append(args, file)...)
			if status != 0 || !strings.Contains(stdout, "main.main") {
				t.Errorf("%s: %v: status %d\n%s", file, args, status, stderr)
			}
		}
	}
}

func gzipped(t *testing.T, parts ...[]byte) []byte {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	if _, err := w.Write(slices.Concat(parts...)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestCutGzipKeepsWholeGenerations(t *testing.T) {
	data := gzipped(t, shop())
	status, stdout, stderr := goscope(t, bytes.NewReader(data[:len(data)-30]), "report", "-")
	if status != 0 || !strings.Contains(stdout, "300ms of wall time") ||
		!strings.Contains(stderr, "compressed data is cut short") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

// endless repeats its data for ever, and counts what is read.
type endless struct {
	data []byte
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.data[e.read%len(e.data):])
	e.read += n
	return n, nil
}

func TestEndlessGarbageIsNotReadToItsEnd(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	zeros := &endless{data: gzipped(t, make([]byte, 1<<20))}
	status, _, stderr := goscope(t, io.MultiReader(bytes.NewReader(gzipped(t, shop()[:16])), zeros), "report", "-")
	if status != 1 || !strings.Contains(stderr, "damaged") || zeros.read > 1<<20 {
		t.Errorf("status %d after %d bytes: %s", status, zeros.read, stderr)
	}
	if left, _ := os.ReadDir(tmp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
