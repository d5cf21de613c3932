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
	Notes                   [][3]string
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
		Changes: htmlTableOf(changeTable.title, changeTable.note, o.fill(changeTable)),
	}
	for _, section := range OverheadSections {
		spec := detailTables[section]
		page.Details = append(page.Details, htmlTableOf(spec.title, spec.note, o.fill(spec)))
	}
	names := o.workloadNames()
	for i, r := range o.Results {
		title := subjectTitle(names[i], r.Subject)
		page.Runs = append(page.Runs, runPlot(title, r))
		page.Details = append(page.Details, htmlTableOf("perf", title+": CPU time per operation where it differs most", perfTable(r)))
		if r.GCControlled != nil && r.Baseline != nil {
			page.Notes = append(page.Notes, [3]string{"gc-pacing", pacingSentence(r), title})
		}
	}
	page.Notes = append(page.Notes, o.explainedNotes()...)
	for _, s := range o.Sweeps {
		page.Sweeps = append(page.Sweeps, sweepPlot(s))
		page.Details = append(page.Details, htmlTableOf("Sweep", sweepTitle(s), sweepTable(s)))
	}
	t, err := template.New("overhead").Parse(overheadPageSource)
	if err != nil {
		return err
	}
	return t.Execute(w, page)
}
