package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
)

const fleetTraceID = "0af7651916cd43dd8448eb211c80319c"

// requests is a trace of n tasks, of which every twentieth waits longer by slow. It ends in a pause that long.
func requests(n int, slow time.Duration) []byte {
	s, now := tracetest.NewSim(2), time.Duration(0)
	for i := range n {
		g, wait := tracetest.G(10+i), time.Duration(100+i)*time.Microsecond
		if i%20 == 0 {
			wait += slow
		}
		s.At(now).Go(1, g, "main.handle", "main.main:20").Run(g, 1).Task(g, i+1, "GET /cart")
		if i == 0 {
			s.Note(g, "UserLog", 1, tasks.SpanCategory, fleetTraceID+"-b7ad6b7169203331", tracetest.Stack(""))
		}
		s.At(now+time.Microsecond).Sample(g, fmt.Sprintf("main.work%d:1 < main.handle:5",
			i%3/2)).Region(g, i+1, "query", "main.handle:6")
		now += wait
		s.Block(g, "network", "main.query:9 < main.handle:7").At(now).Wake(1, g, "main.main:21").Run(g, 1).
			EndRegion(g, i+1, "query", "").EndTask(g, i+1).Exit(g)
	}
	return s.Task(1, n+1, "GET /cart").GC(1).Pause(1, "GC mark termination", "main.collect:3 < main.main:25", slow).
		GC(1).Bytes()
}

// writeFleet returns a folder of recordings: three services' deploys, each with one recording, and the real recordings.
func writeFleet(t *testing.T) string {
	dir := t.TempDir()
	for i, deploy := range []struct {
		service, version string
		tasks            int
		slow             time.Duration
	}{
		{"shop", "v9", 200, 2 * time.Millisecond}, {"shop", "v10", 1500, 90 * time.Millisecond},
		{"shop", "v11", 101, 80 * time.Millisecond},
		{"../a b/é'*{=%+", "1", 100, time.Millisecond}, {"007", "1", 30, 3 * time.Millisecond},
		{"NULL", "1", 7, 4 * time.Millisecond},
	} {
		folder, start := filepath.Join(dir, fmt.Sprint("r", i)), time.Date(2026, 3, 14, i, 0, 0, 0, time.UTC)
		m := &recording.Manifest{
			Format: 1, Service: deploy.service, Version: deploy.version,
			Host: "web-1", Start: start, TraceFlushed: true,
		}
		mustSucceed(t, os.Mkdir(folder, 0o777))
		mustSucceed(t, recording.WriteManifest(folder, m))
		mustSucceed(t, os.WriteFile(filepath.Join(folder, recording.TraceFile), requests(deploy.tasks, deploy.slow),
			0o600))
	}
	mustSucceed(t, os.CopyFS(filepath.Join(dir, "real"),
		os.DirFS(testenv.Root("internal", "cli", "testdata", "recordings"))))
	// With a cpu.pprof beside it, a trace's samples must not count as well.
	mustSucceed(t, os.WriteFile(filepath.Join(dir, "r0", "cpu.pprof"),
		testenv.ReadFile(t, filepath.Join(dir, "real", "format1-profiles", "cpu.pprof")), 0o600))
	return dir
}

func reportsOf(t *testing.T, dir string) []*model.Report {
	var all model.Reports
	stdout, _ := succeed(t, "report", "-json", "-no-compiler", dir)
	mustSucceed(t, json.Unmarshal([]byte(stdout), &all))
	return all.Recordings
}

type sqlRow map[string]any

func (r sqlRow) int(column string) int64 {
	number, ok := r[column].(json.Number)
	n, err := number.Int64()
	if !ok || err != nil {
		return -1
	}
	return n
}

// runSQL runs scripts in one session, and returns the rows of each.
func runSQL(t *testing.T, engine string, scripts ...string) (answers [][]sqlRow) {
	input, err := json.Marshal(scripts)
	mustSucceed(t, err)
	var stderr strings.Builder
	cmd := exec.Command(testenv.Tool(t, "sql-python"), testenv.Root("internal", "cli", "testdata", "run_sql.py"),
		engine)
	cmd.Dir, cmd.Stdin, cmd.Stderr = t.TempDir(), bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.UseNumber()
	mustSucceed(t, decoder.Decode(&answers))
	return answers
}

func TestParquetAfterAnInterruptedExport(t *testing.T) {
	fleet, dataset := writeFleet(t), t.TempDir()
	files := func(pattern string) []string {
		names, err := filepath.Glob(filepath.Join(dataset, pattern))
		mustSucceed(t, err)
		return names
	}
	succeed(t, "export", "-format", "parquet", "-o", dataset, fleet)
	whole, others := fmt.Sprint(files("*/*/*/*")), len(reportsOf(t, fleet))-1

	// This is what a kill leaves while the files are put in place.
	last := files("recordings/service=007/*/*")[0]
	drafts := filepath.Join(dataset, ".draft-"+strings.TrimPrefix(filepath.Base(filepath.Dir(last)), "recording="))
	mustSucceed(t, os.Mkdir(drafts, 0o777))
	mustSucceed(t, os.Rename(last, filepath.Join(drafts, "a.tmp")))
	mustSucceed(t, os.Remove(files("stacks/service=007/*/*")[0]))

	_, said := succeed(t, "export", "-format", "parquet", "-o", dataset, fleet)
	if now := fmt.Sprint(files("*/*/*/*")); !strings.Contains(said,
		fmt.Sprintf("wrote 1 recording (%d already", others)) || now != whole || len(files(".draft*")) > 0 {
		t.Errorf("%sthe files were %s\nand are %s", said, whole, now)
	}
}
