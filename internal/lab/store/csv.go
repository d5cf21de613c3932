package store

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jszwec/csvutil"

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

// WriteCSV writes a row for each process. Read reads it back.
func WriteCSV(w io.Writer, sets []*Set) error {
	var rows []csvRow
	comparison := 0
	for _, set := range sets {
		for _, m := range set.Measurements {
			comparison++
			for _, controlled := range []bool{false, true} {
				series := m.Series(controlled)
				add := func(side string, runs []overhead.Run) {
					for i, run := range runs {
						rows = append(rows, csvRow{
							comparison, side, i + 1, controlled, series.Ending, m.TimesOnly,
							saveJob(m.Job), savedRun(run),
						})
					}
				}
				add("baseline", series.Baseline)
				add("treated", series.Treated)
			}
		}
	}
	out := csv.NewWriter(w)
	encoder := csvutil.NewEncoder(out)
	encoder.Tag = "json"
	encoder.WithMarshalers(csvutil.NewMarshalers(
		cell[int]("%d"), cell[int64]("%d"), cell[time.Duration]("%d"), cell[float64]("%v"), cell[bool]("%t"),
		cell[string]("%s"), cell[Ending]("%s")))
	err := cmp.Or(encoder.EncodeHeader(csvRow{}), encoder.Encode(rows))
	out.Flush()
	return cmp.Or(err, out.Error())
}

// cell writes values of one type, with the zeros that the journal omits.
func cell[T any](format string) *csvutil.Marshalers {
	return csvutil.MarshalFunc(func(value T) ([]byte, error) {
		return []byte(TextCell(fmt.Sprintf(format, value))), nil
	})
}

func readCSV(name string, data []byte) (*Set, error) {
	s, err := openSheet(name, data, studyColumns, ownColumns)
	if err != nil {
		return nil, err
	}
	read := readStudy
	if s.has(ownColumns) {
		read = readOwnCSV
	}
	set, err := read(s)
	if err == nil && s.rounded {
		set.Warnings = append(set.Warnings,
			"numbers in scientific notation may have lost digits in a spreadsheet; "+
				"use the original file if you have it")
	}
	return set, err
}

func readOwnCSV(s *sheet) (*Set, error) {
	var rows []csvRow
	err := eachRow(s, func(c csvRow) error {
		rows = append(rows, c)
		if c.Side != "baseline" && c.Side != "treated" {
			return fmt.Errorf("side is %q, and must be baseline or treated", c.Side)
		}
		return cmp.Or(c.savedRun.check(), c.checkJob())
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(rows, func(a, b csvRow) int {
		return cmp.Or(cmp.Compare(a.Comparison, b.Comparison), cmp.Compare(a.Run, b.Run))
	})
	type identity struct {
		comparison int
		job        savedJob
	}
	set, known := &Set{Name: s.name}, map[identity]*Measurement{}
	for _, c := range rows {
		id := identity{c.Comparison, c.savedJob}
		if known[id] == nil {
			known[id] = &Measurement{Job: c.job(), TimesOnly: c.TimesOnly}
			set.Measurements = append(set.Measurements, known[id])
		}
		series := known[id].Series(c.Controlled)
		series.Ending = c.Ending
		if c.Side == "baseline" {
			series.Baseline = append(series.Baseline, overhead.Run(c.savedRun))
		} else {
			series.Treated = append(series.Treated, overhead.Run(c.savedRun))
		}
	}
	unpaired := func(s Series) bool { return len(s.Baseline) != len(s.Treated) }
	for _, m := range set.Measurements {
		if m.Job.Method == overhead.Slices && (unpaired(m.Plain) || unpaired(m.Controlled)) {
			return nil, fmt.Errorf("%s: %v was measured in pairs, and half of one is missing\n"+
				"Keep or remove both of its rows", s.name, m.Job)
		}
	}
	return set, nil
}

func (c csvRow) checkJob() error {
	if c.TimesOnly { // the study does not say how long its jobs were meant to be
		c.Runs, c.Load = 1, max(1, c.Load)
	}
	return c.savedJob.check()
}
