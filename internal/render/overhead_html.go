package render

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed overhead.html
var overheadPageSource string

type overheadPage struct {
	Conditions              [][2]string
	Warnings                []string
	Changes                 htmlTable
	Notes                   []overheadNote
	Intervals, Runs, Sweeps []plot
	Details                 []htmlTable
}

type htmlTable struct {
	Title, Note string
	Header      []htmlCell
	Rows        [][]htmlCell
}

type htmlCell struct {
	Text   string
	IsText bool
}

func htmlTableOf(title, note string, t *table) htmlTable {
	cells := func(texts []string) []htmlCell {
		row := make([]htmlCell, len(texts))
		for i, text := range texts {
			row[i] = htmlCell{text, t.isText(i)}
		}
		return row
	}
	h := htmlTable{Title: title, Note: note, Header: cells(t.header)}
	for _, row := range t.rows {
		h.Rows = append(h.Rows, cells(row))
	}
	return h
}

// WriteHTML writes one page with plots, which has no script and loads nothing.
func (o Overhead) WriteHTML(w io.Writer) error {
	page := overheadPage{
		Conditions: o.conditions(), Warnings: o.Warnings, Intervals: o.intervalPlots(),
		Notes:   append(o.pacingNotes(), o.explainedNotes()...),
		Changes: htmlTableOf(changeTable.title, changeTable.note, o.fill(changeTable)),
	}
	for _, section := range OverheadSections {
		spec := detailTables[section]
		page.Details = append(page.Details, htmlTableOf(spec.title, spec.note, o.fill(spec)))
	}
	for i, title := range o.titles() {
		page.Runs = append(page.Runs, runPlot(title, o.Results[i]))
		note := title + ": CPU time per operation where it differs most"
		page.Details = append(page.Details, htmlTableOf("perf", note, perfTable(o.Results[i])))
	}
	for _, s := range o.Sweeps {
		page.Sweeps = append(page.Sweeps, sweepPlot(s))
		page.Details = append(page.Details, htmlTableOf("Sweep", sweepTitle(s), sweepTable(s)))
	}
	return template.Must(template.New("overhead").Parse(overheadPageSource)).Execute(w, page)
}
