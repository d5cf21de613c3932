// Package export is what the writers of other tools' formats share. Each of them is a package below it, and none analyses.
package export

import (
	"context"
	"path/filepath"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/trace"
)

// Source is a recording to export.
type Source struct {
	*recording.Recording
	// Report computes what 'goscope report' shows, anew on each call.
	Report       func(context.Context) (*report.Report, error)
	Warn         func(warning string)
	ShowProgress func(size int64) (progress func(offset int64), done func())
}

// Service names the recorded program, by the input's name if there is no manifest.
func (s *Source) Service() string {
	if s.Manifest != nil && s.Manifest.Service != "" {
		return s.Manifest.Service
	}
	return filepath.Base(s.Name)
}

// Stream gives the recording's trace to a sink.
func (s *Source) Stream(ctx context.Context, sink analysis.Sink) (*trace.Info, error) {
	file, err := s.OpenTrace()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	progress, done := s.ShowProgress(file.Size())
	defer done()
	return analysis.Stream(ctx, file, s.TraceOptions(progress), sink)
}
