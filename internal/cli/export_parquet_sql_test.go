package cli

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

func shippedSQL(t *testing.T, engine, name string) string {
	return string(testenv.ReadFile(t, testenv.Root("sql", engine, name+".sql")))
}

// sqlSetup is one of the shipped ways to a dataset's tables. set begins the statement that sets a parameter.
type sqlSetup struct{ name, engine, set, setup string }

func sqlSetups(t *testing.T, dataset string) []sqlSetup {
	// chdb is one server, without Keeper or a bucket.
	cluster := shippedSQL(t, "clickhouse", "cluster")
	load := strings.ReplaceAll(shippedSQL(t, "clickhouse", "load"), " s3(", " file(")
	distributed := regexp.MustCompile(` ON CLUSTER goscope|Replicated| ENGINE = Distributed.*\)`)
	alone := distributed.ReplaceAllString(cluster, "")
	parsed := regexp.MustCompile(`(?m)^(CREATE|ALTER) `).ReplaceAllString(cluster, "EXPLAIN AST $0")
	interrupted, _, _ := strings.Cut(load, "INSERT INTO recordings_all")
	named := "CREATE FUNCTION dataset AS () -> '" + dataset + "';\n"
	return []sqlSetup{
		{"duckdb", "duckdb", "SET VARIABLE ", shippedSQL(t, "duckdb", "tables")},
		{"clickhouse", "clickhouse", "SET param_", named + shippedSQL(t, "clickhouse", "tables")},
		{"cluster", "clickhouse", "SET param_", parsed + alone + interrupted + load + alone + load},
	}
}

func TestShippedSQLAgreesWithReport(t *testing.T) {
	fleet, dataset := writeFleet(t), t.TempDir()
	succeed(t, "export", "-format", "parquet", "-o", dataset, fleet)
	reports := reportsOf(t, fleet)
	finding := verdict.CPUHotspot
	for _, c := range sqlSetups(t, dataset) {
		t.Run(c.name, func(t *testing.T) {
			scripts := []string{
				fmt.Sprintf("%[1]sdataset = '%s';\n%[1]sfinding = '%[3]s';\n%[1]stype = 'cpu';\n",
					c.set, dataset, finding) + c.setup,
			}
			for _, name := range []string{"tail_by_deploy", "worst_pauses", "recordings_with_finding", "top_stacks"} {
				scripts = append(scripts, shippedSQL(t, c.engine, name))
			}
			if c.name != "cluster" {
				scripts = append(scripts, totalsSQL)
			}
			answers := runSQL(t, c.engine, scripts...)
			checkTails(t, reports, answers[1])
			checkPauses(t, reports, answers[2])
			checkFindings(t, finding, reports, answers[3])
			checkStacks(t, reports, answers[4])
			if c.name != "cluster" {
				checkTotals(t, reports, answers[5])
			}
		})
	}
}

// writeSlowQueries returns a recording whose tasks wait for the network in a function.
func writeSlowQueries(t *testing.T, function string) string {
	send := "internal/poll.(*FD).Write < net.(*conn).Write < " + function + ":8 < main.handle:7"
	receive := "internal/poll.(*FD).Read < net.(*conn).Read < " + function + ":9 < main.handle:7"
	s, now := tracetest.NewSim(2), time.Duration(0)
	for i := range 200 {
		g, wait := tracetest.G(10+i), time.Millisecond
		if i%50 == 0 {
			wait *= 100
		}
		s.At(now).Go(1, g, "main.handle", "main.main:20").Run(g, 1).Task(g, i+1, "checkout")
		now += wait
		s.Syscall(g, send).Return(g).Block(g, "network", receive)
		s.At(now).Wake(0, g, "").Run(g, 1).EndTask(g, i+1).Exit(g)
	}
	dir, m := t.TempDir(), &recording.Manifest{Format: 1, TraceFlushed: true}
	m.Start, m.Host = time.Date(2026, 3, 14, 0, 0, 0, 0, time.UTC), function // they make its id
	m.Modules.Dependencies = []string{"example.com/db/v5"}
	mustSucceed(t, recording.WriteManifest(dir, m))
	mustSucceed(t, os.WriteFile(filepath.Join(dir, recording.TraceFile), s.Bytes(), 0o600))
	return dir
}

// The fixture is an export of examples/slowdep by a release whose findings had no inside, via or task.
func TestShippedSQLReadsOlderTables(t *testing.T) {
	fixture := os.DirFS(testenv.Root("internal", "export", "parquet", "testdata", "older"))
	older, mixed := t.TempDir(), t.TempDir()
	mustSucceed(t, os.CopyFS(older, fixture))
	mustSucceed(t, os.CopyFS(mixed, fixture))
	// Engines go by the first file that they list, and a name that is escaped comes before all others.
	for service, function := range map[string]string{"%first": "example.com/db/v5.Query", "second": "main.query"} {
		succeed(t, "export", "-format", "parquet", "-o", mixed, "-service", service, writeSlowQueries(t, function))
	}

	rows := []string{
		"old main.fetchPrice <nil> <nil> <nil>\n",
		"%first main.handle example.com/db/v5.Query <nil> checkout\n",
		"second main.query <nil> net.(*conn).Read checkout\n",
	}
	for dataset, want := range map[string][]string{older: {rows[0]}, mixed: rows} {
		for _, c := range sqlSetups(t, dataset) {
			set := fmt.Sprintf("%[1]sdataset = '%s';\n%[1]sfinding = 'network-wait';\n", c.set, dataset)
			scripts := []string{set + c.setup, shippedSQL(t, c.engine, "recordings_with_finding")}
			var got []string
			for _, row := range runSQL(t, c.engine, scripts...)[1] {
				got = append(got, fmt.Sprintln(row["service"], row["func"], row["inside"], row["via"], row["task"]))
			}
			checkSameLines(t, c.name+": findings", got, want)
		}
	}
}

// ClickHouse's view of the findings spells out its columns, so it can fall behind the files.
func TestClickHouseViewHasEveryColumnOfTheFindings(t *testing.T) {
	dataset := t.TempDir()
	succeed(t, "export", "-format", "parquet", "-o", dataset, writeSlowQueries(t, "main.query"))
	rows := map[string][]sqlRow{}
	for _, c := range sqlSetups(t, dataset)[:2] {
		set := fmt.Sprintf("%sdataset = '%s';\n", c.set, dataset)
		rows[c.name] = runSQL(t, c.engine, set+c.setup, "SELECT * FROM findings LIMIT 1")[1]
	}
	if len(rows["clickhouse"]) == 0 || len(rows["duckdb"]) == 0 {
		t.Fatalf("no finding in %v", rows)
	}
	inView, inFiles := slices.Sorted(maps.Keys(rows["clickhouse"][0])), slices.Sorted(maps.Keys(rows["duckdb"][0]))
	if !slices.Equal(inView, inFiles) {
		t.Errorf("the view has %q, and the files %q", inView, inFiles)
	}
}

func checkTails(t *testing.T, reports []*model.Report, rows []sqlRow) {
	if worst := rows[0]; worst["deploy"] != "v10" || worst["previous_deploy"] != "v9" || rows[1]["deploy"] != "v11" ||
		rows[2]["p99_ratio"] != nil {
		t.Errorf("the deploys are in the wrong order: %v", rows)
	}
	for _, r := range reports {
		if r.Summary == nil {
			continue
		}
		for _, task := range r.Tasks {
			count, tolerance := task.Count-task.Incomplete, 0.0
			if count > histogram.ExactUpTo {
				tolerance = 0.004
			}
			near := func(exact int64, reported time.Duration) bool {
				return math.Abs(float64(exact-int64(reported))) <= tolerance*float64(exact)
			}
			if count > 0 && !slices.ContainsFunc(rows, func(row sqlRow) bool {
				return row["service"] == r.Recording.Service && row["task"] == task.Name &&
					row.int("tasks_count") == count &&
					near(row.int("p50_ns"), task.P50) && near(row.int("p99_ns"), task.P99) &&
					row.int("max_ns") == int64(task.Max)
			}) {
				t.Errorf("%s: no row for %d tasks with p50 %d and p99 %d in %v",
					r.Recording.Service, count, task.P50, task.P99, rows)
			}
		}
	}
}

func checkPauses(t *testing.T, reports []*model.Report, rows []sqlRow) {
	var got, want []string
	for _, row := range rows {
		got = append(got, fmt.Sprintln(row["path"], row["pause_ns"], row["start_ns"], row["reason"]))
	}
	for _, r := range reports {
		longest, line := time.Duration(-1), ""
		if m := r.Metrics; m != nil && m.GCPauses != nil && m.GCPauses.Max > 0 {
			line = fmt.Sprintln(r.Recording.Path, int64(m.GCPauses.Max), nil, nil)
		}
		for i := 0; r.Summary != nil && i < len(r.GC.Pauses); i++ {
			if p := r.GC.Pauses[i]; p.Max > longest {
				longest, line = p.Max, fmt.Sprintln(r.Recording.Path, int64(p.Max), int64(p.LongestStart), p.Reason)
			}
		}
		if line != "" {
			want = append(want, line)
		}
	}
	checkSameLines(t, "pauses", got, want)
	if rows[0]["version"] != "v10" || rows[0]["func"] != "main.collect" {
		t.Errorf("the worst pause is %v", rows[0])
	}
}

func checkFindings(t *testing.T, finding verdict.ID, reports []*model.Report, rows []sqlRow) {
	var got, want []string
	for _, row := range rows {
		got = append(got, fmt.Sprintln(row["path"], row["severity"], row["cost_ns"], row["summary"]))
	}
	for _, r := range reports {
		for all := slices.Clone(r.Findings); len(all) > 0; all = all[1:] {
			f := all[0]
			all = append(all, f.Symptoms...)
			if f.ID == finding {
				want = append(want, fmt.Sprintln(r.Recording.Path, f.Severity, int64(f.Cost), f.Summary))
			}
		}
	}
	checkSameLines(t, "findings", got, want)
}

// checkStacks leaves out the services that have more stacks than the query lists.
func checkStacks(t *testing.T, reports []*model.Report, rows []sqlRow) {
	got, want, listed := map[any]int64{}, map[any]int64{}, map[any]int{}
	for _, row := range rows {
		got[row["service"]] += row.int("total")
		listed[row["service"]]++
	}
	for _, r := range reports {
		if r.CPUProfile != nil {
			want[r.Recording.Service] += r.CPUProfile.Total
		} else if r.Summary != nil && r.CPU != nil {
			want[r.Recording.Service] += r.CPU.Samples * int64(10*time.Millisecond)
		}
	}
	for service, total := range want {
		if got[service] != total && (listed[service] < 10 || service == "shop") {
			t.Errorf("%s used %d ns of CPU, and its stacks %d", service, total, got[service])
		}
	}
	first := rows[slices.IndexFunc(rows, func(r sqlRow) bool { return r["service"] == "007" })]
	if first["calls"] != "main.work0 < main.handle" || first.int("total") != 200e6 {
		t.Errorf("the heaviest stack is %v", first)
	}
}

const totalsSQL = `SELECT r.path AS path, x.what AS what, x.n AS n, x.ns AS ns FROM (
SELECT recording, 'group ' || group_name AS what, count(*) AS n, sum(exec_ns) AS ns FROM goroutines GROUP BY 1, 2
UNION ALL SELECT g.recording, 'spans ' || g.group_name, count(DISTINCT g.goroutine), sum(s.duration_ns)
  FROM spans AS s JOIN goroutines AS g ON s.recording = g.recording AND s.goroutine = g.goroutine GROUP BY 1, 2
UNION ALL SELECT recording, 'region ' || name, count(*), sum(coalesce(block_ns['network'], 0))
			FROM regions GROUP BY 1, 2
UNION ALL SELECT recording, 'cycles', count(*), sum(duration_ns) FROM gc_cycles GROUP BY 1, 2
UNION ALL SELECT recording, 'samples', count(*), 0 FROM samples GROUP BY 1, 2
UNION ALL SELECT recording, 'trace ' || trace_id, count(*), 0 FROM tasks WHERE trace_id IS NOT NULL GROUP BY 1, 2
) AS x JOIN recordings AS r ON r.recording = x.recording`

// checkTotals covers the tables that no shipped question reads.
func checkTotals(t *testing.T, reports []*model.Report, rows []sqlRow) {
	var got, want []string
	for _, row := range rows {
		got = append(got, fmt.Sprintln(row["path"], row["what"], row["n"], row["ns"]))
	}
	for _, r := range reports {
		if r.Summary == nil {
			continue
		}
		expect := func(what string, n int64, d time.Duration) {
			if n > 0 {
				want = append(want, fmt.Sprintln(r.Recording.Path, what, n, int64(d)))
			}
		}
		for _, g := range r.Groups {
			expect("group "+g.Name, g.Count, g.Exec)
			expect("spans "+g.Name, g.Count, g.Total)
		}
		for _, region := range r.Regions {
			expect("region "+region.Name, region.Count, region.States.Block["network"])
		}
		expect("cycles", r.GC.Cycles, r.GC.Active)
		if r.CPU != nil {
			expect("samples", r.CPU.Samples, 0)
		}
		if !strings.Contains(r.Recording.Path, "format1") {
			expect("trace "+fleetTraceID, 1, 0)
		}
	}
	checkSameLines(t, "totals", got, want)
}

func checkSameLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%s by SQL:\n%s\nby report:\n%s", what, got, want)
	}
}
