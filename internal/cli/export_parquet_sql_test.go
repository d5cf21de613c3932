package cli

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/histogram"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

func TestShippedSQLAgreesWithReport(t *testing.T) {
	fleet, dataset := writeFleet(t), t.TempDir()
	succeed(t, "export", "-format", "parquet", "-o", dataset, fleet)
	reports := reportsOf(t, fleet)
	finding := reports[slices.IndexFunc(reports, func(r *report.Report) bool { return len(r.Findings) > 0 && r.Findings[0].Cost > 0 })].Findings[0].ID
	shipped := func(engine, name string) string {
		return string(testenv.ReadFile(t, testenv.Root("sql", engine, name+".sql")))
	}
	// chdb is one server, without Keeper or a bucket.
	cluster, load := shipped("clickhouse", "cluster"), strings.ReplaceAll(shipped("clickhouse", "load"), " s3(", " file(")
	alone := regexp.MustCompile(` ON CLUSTER goscope|Replicated| ENGINE = Distributed.*\)`).ReplaceAllString(cluster, "")
	parsed := strings.ReplaceAll(cluster, "\nCREATE ", "\nEXPLAIN AST CREATE ")
	interrupted, _, _ := strings.Cut(load, "INSERT INTO recordings_all")

	for _, c := range []struct{ name, engine, set, setup string }{
		{"duckdb", "duckdb", "SET VARIABLE ", shipped("duckdb", "tables")},
		{"clickhouse", "clickhouse", "SET param_", "CREATE FUNCTION dataset AS () -> '" + dataset + "';\n" + shipped("clickhouse", "tables")},
		{"cluster", "clickhouse", "SET param_", parsed + alone + interrupted + load + load},
	} {
		t.Run(c.name, func(t *testing.T) {
			scripts := []string{fmt.Sprintf("%[1]sdataset = '%s';\n%[1]sfinding = '%[3]s';\n%[1]stype = 'cpu';\n", c.set, dataset, finding) + c.setup}
			for _, name := range []string{"tail_by_deploy", "worst_pauses", "recordings_with_finding", "top_stacks"} {
				scripts = append(scripts, shipped(c.engine, name))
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

func checkTails(t *testing.T, reports []*report.Report, rows []sqlRow) {
	if worst := rows[0]; worst["deploy"] != "v10" || worst["previous_deploy"] != "v9" || rows[1]["deploy"] != "v11" || rows[2]["p99_ratio"] != nil {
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
				return row["service"] == r.Recording.Service && row["task"] == task.Name && row.int("tasks_count") == count &&
					near(row.int("p50_ns"), task.P50) && near(row.int("p99_ns"), task.P99) && row.int("max_ns") == int64(task.Max)
			}) {
				t.Errorf("%s: no row for %d tasks with p50 %d and p99 %d in %v", r.Recording.Service, count, task.P50, task.P99, rows)
			}
		}
	}
}

func checkPauses(t *testing.T, reports []*report.Report, rows []sqlRow) {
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
	if checkSameLines(t, "pauses", got, want); rows[0]["version"] != "v10" || rows[0]["func"] != "main.collect" {
		t.Errorf("the worst pause is %v", rows[0])
	}
}

func checkFindings(t *testing.T, finding verdict.ID, reports []*report.Report, rows []sqlRow) {
	var got, want []string
	for _, row := range rows {
		got = append(got, fmt.Sprintln(row["path"], row["severity"], row["cost_ns"], row["summary"]))
	}
	for _, r := range reports {
		for all := slices.Clone(r.Findings); len(all) > 0; all = all[1:] {
			f := all[0]
			if all = append(all, f.Symptoms...); f.ID == finding {
				want = append(want, fmt.Sprintln(r.Recording.Path, f.Severity, int64(f.Cost), f.Summary))
			}
		}
	}
	checkSameLines(t, "findings", got, want)
}

// checkStacks leaves out the services that have more stacks than the query lists.
func checkStacks(t *testing.T, reports []*report.Report, rows []sqlRow) {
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
	if first := rows[slices.IndexFunc(rows, func(r sqlRow) bool { return r["service"] == "007" })]; first["calls"] != "main.work0 < main.handle" || first.int("total") != 200e6 {
		t.Errorf("the heaviest stack is %v", first)
	}
}

const totalsSQL = `SELECT r.path AS path, x.what AS what, x.n AS n, x.ns AS ns FROM (
SELECT recording, 'group ' || group_name AS what, count(*) AS n, sum(exec_ns) AS ns FROM goroutines GROUP BY 1, 2
UNION ALL SELECT g.recording, 'spans ' || g.group_name, count(DISTINCT g.goroutine), sum(s.duration_ns)
  FROM spans AS s JOIN goroutines AS g ON s.recording = g.recording AND s.goroutine = g.goroutine GROUP BY 1, 2
UNION ALL SELECT recording, 'region ' || name, count(*), sum(coalesce(block_ns['network'], 0)) FROM regions GROUP BY 1, 2
UNION ALL SELECT recording, 'cycles', count(*), sum(duration_ns) FROM gc_cycles GROUP BY 1, 2
UNION ALL SELECT recording, 'samples', count(*), 0 FROM samples GROUP BY 1, 2
UNION ALL SELECT recording, 'trace ' || trace_id, count(*), 0 FROM tasks WHERE trace_id IS NOT NULL GROUP BY 1, 2
) AS x JOIN recordings AS r ON r.recording = x.recording`

// checkTotals covers the tables that no shipped question reads.
func checkTotals(t *testing.T, reports []*report.Report, rows []sqlRow) {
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
		if expect("cycles", r.GC.Cycles, r.GC.Active); r.CPU != nil {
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
	if slices.Sort(want); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%s by SQL:\n%s\nby report:\n%s", what, got, want)
	}
}
