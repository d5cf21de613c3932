package store

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// csvRow is one process, with all that is needed to analyse it again.
type csvRow struct {
	Comparison int    `json:"comparison"`
	Side       string `json:"side"`
	Run        int    `json:"run"` // keeps pairs together in a file that has been sorted
	Controlled bool   `json:"gc_controlled"`
	Ending     Ending `json:"ending"`
	TimesOnly  bool   `json:"times_only"`
	savedJob
	savedRun
}

var ownColumns = []string{"comparison", "side", "workload", "ops", "wall_ns"}

// cells visits the row's fields under their names in the journal.
func (c *csvRow) cells(visit func(column string, value reflect.Value)) {
	value := reflect.ValueOf(c).Elem()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if column, _, _ := strings.Cut(field.Tag.Get("json"), ","); column != "" {
			visit(column, value.FieldByIndex(field.Index))
		}
	}
}

// WriteCSV writes a row for each process. Read reads it back.
func WriteCSV(w io.Writer, sets []*Set) error {
	var header []string
	new(csvRow).cells(func(column string, _ reflect.Value) { header = append(header, column) })
	records, comparison := [][]string{header}, 0
	for _, set := range sets {
		for _, m := range set.Measurements {
			comparison++
			for _, controlled := range []bool{false, true} {
				series := m.Series(controlled)
				add := func(side string, runs []overhead.Run) {
					for i, run := range runs {
						c := csvRow{comparison, side, i + 1, controlled, series.Ending, m.TimesOnly, saveJob(m.Job), savedRun(run)}
						records = append(records, c.record())
					}
				}
				add("baseline", series.Baseline)
				add("treated", series.Treated)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func (c *csvRow) record() []string {
	var record []string
	c.cells(func(_ string, value reflect.Value) {
		if value.CanInt() {
			record = append(record, strconv.FormatInt(value.Int(), 10))
		} else {
			record = append(record, TextCell(fmt.Sprint(value.Interface())))
		}
	})
	return record
}

func readCSV(name string, data []byte) (*Set, error) {
	s, err := readSheet(name, data, studyColumns, ownColumns)
	if err != nil {
		return nil, err
	}
	read := readStudy
	if s.has(ownColumns) {
		read = readOwnCSV
	}
	set, err := read(s)
	if err == nil && s.rounded {
		set.Warnings = append(set.Warnings, "numbers in scientific notation may have lost digits in a spreadsheet; use the original file if you have it")
	}
	return set, err
}

func readOwnCSV(s *sheet) (*Set, error) {
	type identity struct {
		comparison int
		job        savedJob
	}
	set, known := &Set{Name: s.name}, map[identity]*Measurement{}
	rows, err := inRunOrder(s.rows)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		c := r.csvRow
		id := identity{c.Comparison, c.savedJob}
		if known[id] == nil {
			known[id], err = c.measurement()
			if err != nil {
				return nil, r.errorf("%v", err)
			}
			set.Measurements = append(set.Measurements, known[id])
		}
		series := known[id].Series(c.Controlled)
		series.Ending = c.Ending
		switch c.Side {
		case "baseline":
			series.Baseline = append(series.Baseline, overhead.Run(c.savedRun))
		case "treated":
			series.Treated = append(series.Treated, overhead.Run(c.savedRun))
		default:
			return nil, r.errorf("side is %q, and must be baseline or treated", c.Side)
		}
	}
	for _, m := range set.Measurements {
		if m.Job.Method == overhead.Slices && (len(m.Plain.Baseline) != len(m.Plain.Treated) || len(m.Controlled.Baseline) != len(m.Controlled.Treated)) {
			return nil, fmt.Errorf("%s: %v was measured in pairs, and half of one is missing\nKeep or remove both of its rows", s.name, m.Job)
		}
	}
	return set, nil
}

type parsedRow struct {
	row
	csvRow
}

func inRunOrder(rows []row) ([]parsedRow, error) {
	parsed := make([]parsedRow, len(rows))
	for i, r := range rows {
		c, err := parseCSVRow(r)
		if err != nil {
			return nil, err
		}
		parsed[i] = parsedRow{r, c}
	}
	slices.SortStableFunc(parsed, func(a, b parsedRow) int {
		return cmp.Or(cmp.Compare(a.Comparison, b.Comparison), cmp.Compare(a.Run, b.Run))
	})
	return parsed, nil
}

func (c *csvRow) measurement() (*Measurement, error) {
	saved := c.savedJob
	if c.TimesOnly { // the study does not say how long its jobs were meant to be
		saved.Runs, saved.Load = 1, max(1, saved.Load)
	}
	job, err := saved.job()
	job.Runs, job.Load = c.Runs, c.Load
	return &Measurement{Job: job, TimesOnly: c.TimesOnly}, err
}

func parseCSVRow(r row) (c csvRow, err error) {
	c.cells(func(column string, value reflect.Value) {
		text := r.text(column)
		switch {
		case err != nil || text == "":
		case value.CanInt():
			var n int64
			n, err = r.whole(column)
			value.SetInt(n)
		case value.CanFloat():
			var v float64
			v, err = r.fraction(column)
			value.SetFloat(v)
		case value.Kind() == reflect.Bool:
			on, failure := strconv.ParseBool(text)
			value.SetBool(on)
			if failure != nil {
				err = r.errorf("%s is %q, and must be true or false", column, text)
			}
		default:
			value.SetString(text)
		}
	})
	if failure := c.check(); err == nil && failure != nil {
		err = r.errorf("%v", failure)
	}
	return c, err
}
