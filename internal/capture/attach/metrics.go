package attach

import (
	"context"
	"errors"

	"github.com/goscope/goscope/internal/metrics"
	"github.com/goscope/goscope/internal/plaintext"
	"github.com/goscope/goscope/internal/recording"
)

// openMetrics returns the first reading, or nil if there will be none.
func (s *session) openMetrics(ctx context.Context) *metrics.Reading {
	if !s.wants(recording.KindMetrics) {
		return nil
	}
	first, err := s.server.reading(ctx)
	if isNotFound(err) {
		err = errors.New("absent, since net/http/pprof serves no runtime metrics; mount recordhttp.Metrics() at " + s.server.base.JoinPath(metricsPath).Path)
	}
	if s.fail(recording.KindMetrics, err) || s.fail(recording.KindMetrics, s.files.AddReading(*first)) {
		return nil
	}
	s.manifest.ProcessStart = first.ProcessStart
	procs, _ := first.Number("/sched/gomaxprocs:threads")
	s.manifest.GOMAXPROCS, s.manifest.GoVersion = int(procs), plaintext.Clean(s.server.scrub(first.GoVersion))
	return first
}

// addReading returns nil if it fails. Only the last one's failure is worth a warning.
func (s *session) addReading(ctx context.Context) *metrics.Reading {
	reading, err := s.server.reading(ctx)
	if err != nil || s.fail(recording.KindMetrics, s.files.AddReading(*reading)) {
		return nil
	}
	return reading
}

func (s *session) closeMetrics(ctx context.Context, first *metrics.Reading) {
	last, err := s.server.reading(ctx)
	if s.fail(recording.KindMetrics, err) || s.fail(recording.KindMetrics, s.files.AddReading(*last)) {
		return
	}
	if from, to := first.Process.CPUTime, last.Process.CPUTime; from != nil && to != nil {
		s.update(func(m *recording.Manifest) { m.CPUTime = max(0, *to-*from) })
	}
}
