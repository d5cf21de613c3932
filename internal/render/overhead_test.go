package render

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"

	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/testenv"
)

func overheadFixture(t *testing.T) *store.Set {
	set, err := store.Read("saved", bytes.NewReader(testenv.ReadFile(t, "../lab/store/testdata/format1.jsonl")))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func writtenBy(t *testing.T, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBenchstatsReaderSeesBothSides(t *testing.T) {
	set := overheadFixture(t)
	set.Measurements[1].Job.Workload.Name = "Benchmark Cart"
	reader := benchfmt.NewReader(strings.NewReader(writtenBy(t, Overhead{result.Analyse(set)}.WriteBenchmarks)), "out")
	var parser benchproc.ProjectionParser
	projection, err := parser.Parse("/workload,/pacing,/profiling", nil)
	if err != nil {
		t.Fatal(err)
	}
	seconds := map[string][]float64{}
	for reader.Scan() {
		r, ok := reader.Result().(*benchfmt.Result)
		if !ok || r.GetConfig("cpu") != "Invented CPU" {
			t.Fatalf("got %v", reader.Result())
		}
		value, _ := r.Value("sec/op")
		key := projection.Project(r).StringValues()
		seconds[key] = append(seconds[key], value)
	}
	if on := seconds["Benchmark_Cart on"]; len(seconds) != 6 || len(seconds["json equal off"]) != 3 || len(on) != 3 ||
		int(on[0]*1e6+0.5) != 400 {
		t.Errorf("got %v", seconds)
	}
}

func TestOverheadKeepsTextAsText(t *testing.T) {
	const name = "=1+1<b>\x1b[31m"
	set := overheadFixture(t)
	for _, m := range set.Measurements {
		m.Job.Workload.Name, m.Job.Profilers.Name, m.Plain.Treated[0].GoVersion = name, name, name
	}
	set.Machine.CPU, set.Measurements[1].Perf.Treated[name] = name, 1
	o := Overhead{result.Analyse(set)}
	text := writtenBy(t, func(w io.Writer) error { return o.WriteText(w, Terminal{}, OverheadSections) })
	page, summary := writtenBy(t, o.WriteHTML), writtenBy(t, o.WriteSummaryCSV)
	if strings.Contains(text+page+summary+writtenBy(t, o.WriteBenchmarks), "\x1b") || strings.Contains(page, "1<b>") ||
		!strings.Contains(page, "1&lt;b&gt;") ||
		strings.Contains(summary, ",=") || strings.Contains(summary, "\n=") {
		t.Errorf("got\n%s\n%s\n%s", text, summary, page)
	}
}

func TestOverheadPageStandsAlone(t *testing.T) {
	page := writtenBy(t, Overhead{result.Analyse(overheadFixture(t))}.WriteHTML)
	// Two profilers, a sweep and two comparisons; with three intervals, three steps and twelve runs.
	if plots, dots := strings.Count(page, "<svg"), strings.Count(page, "<circle"); plots != 5 || dots != 18 {
		t.Errorf("%d plots with %d dots", plots, dots)
	}
	for _, unwanted := range []string{"<script", "src=", "href=", "url(", "NaN", "Inf", "ZgotmplZ"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
}

func TestOverheadTellsTwinsApart(t *testing.T) {
	set := overheadFixture(t)
	other := overheadFixture(t).Measurements[0]
	other.Plain.Treated[0].GoVersion = "go1.27.0"
	set.Measurements = append(set.Measurements, other)
	got := strings.Join(Overhead{result.Analyse(set)}.workloadNames(), ",")
	if got != "json go1.26.0,chan,json go1.27.0" {
		t.Error(got)
	}
}
