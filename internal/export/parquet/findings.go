package parquet

import "github.com/goscope/goscope/internal/verdict"

// writeFindings numbers them as a report lists them, each before its symptoms.
func writeFindings(rows *writer[findingRow], findings []verdict.Finding) {
	var last int64
	var write func([]verdict.Finding, int64)
	write = func(findings []verdict.Finding, cause int64) {
		for _, f := range findings {
			last++
			rows.add(findingRow{
				Number: last, SymptomOf: cause, ID: string(f.ID),
				Severity: string(f.Severity), Summary: f.Summary, Advice: f.Advice,
				Func: f.Culprit.Func, File: f.Culprit.File, Line: f.Culprit.Line,
				Inside: f.Inside.Func, InsideFile: f.Inside.File, InsideLine: f.Inside.Line,
				Via: f.Via.Func, Task: f.Task,
				CostKind: string(f.CostKind), Cost: int64(f.Cost),
				From: (*int64)(f.From), To: (*int64)(f.To), Evidence: f.Evidence,
			})
			write(f.Symptoms, last)
		}
	}
	write(findings, 0)
}
