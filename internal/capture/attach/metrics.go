package attach

import (
	"context"
	"errors"
	"net/url"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
)

func (s *session) openMetrics(ctx context.Context) {
	if !s.wants(recording.KindMetrics) {
		return
	}
	first, err := s.server.reading(ctx)
	if isNotFound(err) {
		place := (&url.URL{Path: publicPath(s.server.base)}).JoinPath(metricsPath).Path
		err = errors.New("absent, since net/http/pprof serves no runtime metrics; " +
			"mount recordhttp.Metrics() at " + place)
	}
	if s.fail(recording.KindMetrics, err) || s.fail(recording.KindMetrics, s.files.AddReading(*first)) {
		return
	}
	s.manifest.ProcessStart = first.ProcessStart
	procs, _ := first.Number("/sched/gomaxprocs:threads")
	s.manifest.GOMAXPROCS, s.manifest.GoVersion = int(procs), plaintext.Clean(s.server.scrub(first.GoVersion))
	s.firstReading = first
}

// addReading reports whether it worked. Only the last one's failure is worth a warning.
func (s *session) addReading(ctx context.Context) bool {
	reading, err := s.server.reading(ctx)
	return err == nil && !s.fail(recording.KindMetrics, s.files.AddReading(*reading))
}

func (s *session) closeMetrics(ctx context.Context) {
	if s.firstReading == nil {
		return
	}
	last, err := s.server.reading(ctx)
	if s.fail(recording.KindMetrics, err) || s.fail(recording.KindMetrics, s.files.AddReading(*last)) {
		return
	}
	if from, to := s.firstReading.Process.CPUTime, last.Process.CPUTime; from != nil && to != nil {
		s.update(func(m *recording.Manifest) { m.CPUTime = max(0, *to-*from) })
	}
}
