package parquet

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// Add exports a recording, unless the dataset already holds as much of it.
// It reads the trace as a stream. A failure other than an OutputError is the recording's, and changes nothing.
func (d *Dataset) Add(ctx context.Context, s *export.Source, tables []Table) (written bool, err error) {
	id, manifest := s.Identify(), *cmp.Or(s.Manifest, new(recording.Manifest))
	earlier := d.exported(id.ID)
	old := *cmp.Or(earlier, new(recordingRow))
	// What neither the manifest nor a flag says stays as an earlier export had it.
	deploy := s.Deploy()
	p := partition{cmp.Or(escape(deploy.Service), d.services[id.ID], escape(s.Service())), id.ID}
	row := recordingRow{
		Version: cmp.Or(deploy.Version, old.Version), Host: cmp.Or(deploy.Host, old.Host), Bytes: id.Bytes,
	}
	// A table that an earlier export chose is neither lost nor left out of date.
	files := &drafts{dir: filepath.Join(d.dir, ".draft-"+id.ID), mode: fileMode(d.mode), files: map[Table]string{}}
	for _, t := range Tables {
		if t == Recordings || t == Stacks || slices.Contains(tables, t) || slices.Contains(old.Tables, string(t)) {
			files.wanted, row.Tables = append(files.wanted, t), append(row.Tables, string(t))
		}
	}
	unchanged := earlier != nil && d.services[id.ID] == p.service && old.Version == row.Version &&
		old.Host == row.Host && len(old.Tables) >= len(row.Tables)
	switch {
	case unchanged && old.Bytes >= row.Bytes:
		return false, nil
	case old.Bytes > row.Bytes:
		s.Warn("it is smaller than when it was exported, so its tables and names stay as they are; " +
			"export the full copy")
		return false, nil
	}

	summary, err := s.Report(ctx, session.DefaultReport())
	if err != nil {
		return false, err
	}
	// An export that was killed may have left its drafts.
	if err := cmp.Or(os.RemoveAll(files.dir), os.MkdirAll(files.dir, d.mode)); err != nil {
		return false, outputError(err)
	}
	defer os.RemoveAll(files.dir)
	row.describe(&manifest, summary)
	newWriter[recordingRow](files, Recordings).add(row)
	if err := cmp.Or(writeTables(ctx, files, s, summary), files.close(), ctx.Err()); err != nil {
		return false, err
	}
	s.WarnAll(summary.Warnings)
	return true, outputError(d.commit(p, files.files, id.Former))
}

func writeTables(ctx context.Context, files *drafts, s *export.Source, summary *model.Report) error {
	stacks := newStackTable(files)
	writeFindings(newWriter[findingRow](files, Findings), summary.Findings)
	err := writeProfiles(ctx, newWriter[profileRow](files, Profiles), stacks, s, summary)
	if err != nil || summary.Summary == nil || !slices.ContainsFunc(files.wanted, Table.isFromTrace) {
		return err
	}
	return writeTrace(ctx, files, stacks, s)
}

func (row *recordingRow) describe(m *recording.Manifest, summary *model.Report) {
	row.Start, row.End = timestamp(m.Start), timestamp(m.End)
	row.Path = summary.Recording.Path
	row.Producer = plaintext.Clean(string(m.Producer))
	row.Trigger = m.Trigger
	row.GoVersion = m.GoVersion
	row.GOMAXPROCS, row.CPUTime = int64(m.GOMAXPROCS), int64(m.CPUTime)
	row.Partial, row.Warnings = summary.Gap != "", summary.Warnings
	if t := summary.Summary; t != nil {
		row.TraceStart = timestamp(t.Trace.Start)
		row.Trace = new(int64(t.Trace.Duration))
		row.Goroutines = &t.Trace.Goroutines
		row.GCCycles, row.STW = &t.GC.Cycles, new(int64(t.GC.STW))
		row.Start = cmp.Or(row.Start, row.TraceStart)
	}
	if metrics := summary.Metrics; metrics != nil {
		row.Start, row.GCCycles = cmp.Or(row.Start, timestamp(metrics.Start)), cmp.Or(row.GCCycles, metrics.GCCycles)
		if metrics.GCPauses != nil {
			row.GCPause = int64(metrics.GCPauses.Max)
		}
	}
}
