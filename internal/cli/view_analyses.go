package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/viewer"
)

// viewerAnalyses gives the viewer what the other commands compute.
type viewerAnalyses struct {
	app   *app
	input string
	// first is the recording whose report the user waits for at the terminal. All else is shown in the page.
	first *recording.Recording
}

const viewerTop = 20

var quiet = &app{stdout: io.Discard, stderr: io.Discard}

func (v *viewerAnalyses) Report(ctx context.Context, r *recording.Recording, request viewer.ReportRequest) (*report.Report, error) {
	opts, a := defaultAnalysis(), quiet
	opts.Top, opts.Window, opts.Task, opts.Trail = viewerTop, request.Window, request.Task, request.Trail
	if request.MMU != "" {
		opts.MMU = strings.Split(request.MMU, ",")
	}
	if r == v.first && request == (viewer.ReportRequest{}) {
		a = v.app
	}
	one, warnings, err := a.reportOn(ctx, r, selection{input: v.input, window: request.Window}, nil, opts)
	if err == nil {
		one.Warnings = append([]string{}, slices.Concat(r.Warnings, warnings)...)
	}
	return one, err
}

func (*viewerAnalyses) Profile(ctx context.Context, r *recording.Recording, request viewer.ProfileRequest) (*profile.Profile, error) {
	return quiet.loadProfile(ctx, r, profileRequest{selection: selection{window: request.Window, filter: request.Filter}, typ: request.Type})
}

func (*viewerAnalyses) Compare(ctx context.Context, older, newer *recording.Recording, t profile.Type) (*compare.Comparison, error) {
	result := quiet.comparePair(ctx, diffRequest{typ: t, opts: compare.Options{Top: 1}}, older, newer)
	return result.comparison, result.err
}
