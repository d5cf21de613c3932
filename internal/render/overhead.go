package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

// Overhead renders what profilers cost.
type Overhead struct{ *result.Report }

// WriteSummaryCSV writes a row for each comparison.
func (o Overhead) WriteSummaryCSV(w io.Writer) error {
	header := []string{"workload", "concurrency", "profilers", "go_version", "source", "runs", "verdict", "notes"}
	for _, prefix := range []string{"wall_", "cpu_", "gc_controlled_wall_", "gc_controlled_cpu_"} {
		header = append(header, prefix+"baseline_ns", prefix+"treated_ns", prefix+"delta", prefix+"low", prefix+"high")
	}
	records, names := [][]string{header}, o.workloadNames()
	for i, r := range o.Results {
		record := []string{names[i], strconv.Itoa(r.Concurrency), r.Profilers, r.GoVersion, r.Source,
			strconv.Itoa(r.Runs), string(r.Verdict), plaintext.Join(r.Notes, " ")}
		for column := range record {
			record[column] = store.TextCell(record[column])
		}
		times := []*result.Time{r.Wall, r.CPU, nil, nil}
		if c := r.GCControlled; c != nil {
			times[2], times[3] = c.Wall, c.CPU
		}
		for _, t := range times {
			record = append(record, timeRecord(t)...)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

func timeRecord(t *result.Time) []string {
	record := make([]string, 5)
	if t == nil {
		return record
	}
	record[0], record[1] = fmt.Sprintf("%.2f", t.Baseline), fmt.Sprintf("%.2f", t.Treated)
	if t.Change != nil {
		record[2] = fmt.Sprintf("%.6f", t.Delta)
		record[3], record[4] = fmt.Sprintf("%.6f", t.Low), fmt.Sprintf("%.6f", t.High)
	}
	return record
}

// workloadNames names each result's workload, with whatever tells it from a
// result of the same workload, concurrency and profilers.
func (o Overhead) workloadNames() []string {
	traits := []func(*result.Result) string{
		func(r *result.Result) string { return r.Package },
		func(r *result.Result) string { return r.JSONFile },
		func(r *result.Result) string { return r.GoVersion },
		func(r *result.Result) string { return r.Source },
		func(r *result.Result) string { return r.Duration.String() },
		func(r *result.Result) string { return ratesText(r.Rates) },
	}
	names := make([]string, len(o.Results))
	for i, r := range o.Results {
		names[i] = workloadName(r.Subject)
		twins := slices.DeleteFunc(slices.Clone(o.Results), func(other *result.Result) bool {
			return workloadName(other.Subject) != names[i] || other.Concurrency != r.Concurrency ||
				other.Profilers != r.Profilers
		})
		for _, trait := range traits {
			before := len(twins)
			twins = slices.DeleteFunc(twins, func(other *result.Result) bool { return trait(other) != trait(r) })
			if len(twins) < before {
				names[i] = strings.TrimSpace(names[i] + " " + plaintext.Clean(trait(r)))
			}
		}
	}
	return names
}

func workloadName(s result.Subject) string {
	switch {
	case s.JSONFile != "":
		return plaintext.Clean(s.Workload + ":" + filepath.Base(s.JSONFile))
	case s.Package != "":
		return plaintext.Clean(path.Base(s.Package) + "." + s.Workload)
	}
	return plaintext.Clean(s.Workload)
}

func subjectTitle(name string, s result.Subject) string {
	return fmt.Sprintf("%s ×%d, %s", name, s.Concurrency, plaintext.Clean(s.Profilers))
}

func ratesText(r *result.Rates) string {
	if r == nil {
		return ""
	}
	var parts []string
	add := func(rate int, format string) {
		if rate != 0 {
			parts = append(parts, fmt.Sprintf(format, units.Count(rate)))
		}
	}
	add(r.CPUHz, "cpu %s Hz")
	add(r.MemBytes, "mem every %s B")
	add(r.BlockNanos, "block %s ns")
	add(r.MutexFraction, "mutex 1 in %s")
	if r.Period != 0 {
		parts = append(parts, "collected every "+units.Duration(r.Period))
	}
	return strings.Join(parts, ", ")
}

// ChangeText writes a change with its interval, as in "+5.1% [+3.0, +7.2]".
func ChangeText(t *result.Time) string {
	if t == nil || t.Change == nil {
		return "-"
	}
	digits := 1
	switch {
	case t.High-t.Low < 0.002:
		digits = 2
	case t.Low >= 1:
		digits = 0
	}
	return fmt.Sprintf("%+.*f%% [%+.*f, %+.*f]", digits, 100*t.Delta, digits, 100*t.Low, digits, 100*t.High)
}

func verdictText(o *result.Outcome) string {
	switch o.Verdict {
	case result.NoDifference:
		// Rounded up, since it is a bound.
		return fmt.Sprintf("no difference found, at most %.1f%%", math.Ceil(1000*max(-o.Wall.Low, o.Wall.High))/10)
	case result.TooFewRuns:
		return "too few runs"
	}
	return string(o.Verdict)
}

// perOpText formats nanoseconds per operation, of which there may be less than one.
func perOpText(ns float64) string {
	if ns > 0 && ns < 99.95 {
		return strconv.FormatFloat(ns, 'g', 3, 64) + "ns"
	}
	return units.Duration(time.Duration(math.Round(ns)))
}

func rateText(v float64) string {
	if v >= 99.95 {
		return units.Count(int64(math.Round(v)))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// conditions returns labelled lines on where and how the results were measured.
func (o Overhead) conditions() [][2]string {
	var lines [][2]string
	add := func(label string, texts []string) {
		distinct := slices.DeleteFunc(uniq.Append(nil, texts...), func(text string) bool { return text == "" })
		if len(distinct) > 0 {
			lines = append(lines, [2]string{label, plaintext.Clean(strings.Join(distinct, ", "))})
		}
	}
	var machines, versions, methods, rates, gc []string
	for _, s := range o.Sources {
		if s.Machine != nil {
			machines = append(machines, s.Machine.String())
		}
	}
	var subjects []result.Subject
	for _, r := range o.Results {
		subjects = append(subjects, r.Subject)
	}
	for _, s := range o.Sweeps {
		subjects = append(subjects, s.Subject)
	}
	for _, s := range subjects {
		versions, methods = append(versions, s.GoVersion), append(methods, string(s.Method))
		rates = append(rates, strings.Split(ratesText(s.Rates), ", ")...)
		if s.Ballast != 0 {
			gc = append(gc, "a ballast of "+units.Bytes(s.Ballast))
		}
		if s.GCOff != 0 {
			gc = append(gc, "off below "+units.Bytes(s.GCOff))
		}
	}
	add("Machine", machines)
	add("Go", versions)
	add("Method", methods)
	add("Rates", rates)
	add("GC", gc)
	return lines
}

// sweepAxis is how one side of a sweep is named and formatted.
type sweepAxis struct {
	title  string
	format func(float64) string
}

func sweepAxisOf(name string) sweepAxis {
	title := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, "_ns"), "_bytes"), "_", " ")
	switch {
	case strings.HasSuffix(name, "_ns"):
		return sweepAxis{title, perOpText}
	case strings.HasSuffix(name, "_bytes"):
		return sweepAxis{title + " size", func(v float64) string { return units.Bytes(int64(v)) }}
	}
	return sweepAxis{title, rateText}
}

func sweepTitle(s *result.Sweep) string {
	return strings.TrimSpace(subjectTitle(workloadName(s.Subject), s.Subject) + " " + plaintext.Clean(s.GoVersion))
}

func fitText(s *result.Sweep) string {
	if s.Fit == nil {
		return "too few steps above zero to fit an exponent"
	}
	return fmt.Sprintf("%s grows as %s^%.2f [%.2f, %.2f]",
		sweepAxisOf(s.Y).title, sweepAxisOf(s.X).title, s.Fit.Exponent, s.Fit.Low, s.Fit.High)
}
