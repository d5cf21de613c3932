package export

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/goscope/goscope/internal/analysis/stream"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

// Source is a recording to export.
type Source struct {
	*session.Recording
	// KeepArgs lets the program's arguments into the export.
	KeepArgs bool
	// Fallback holds where the manifest does not say.
	Fallback Deploy
	// Warn shows each warning once, however often a file is read.
	Warn func(warning string)
}

// Deploy says which program ran where. What is not known is empty.
type Deploy struct{ Service, Version, Host string }

// Deploy returns the manifest's names, or else the fallback's.
func (s *Source) Deploy() Deploy {
	m := cmp.Or(s.Manifest, new(recording.Manifest))
	return Deploy{
		Service: plaintext.Clean(cmp.Or(m.Service, s.Fallback.Service)),
		Version: plaintext.Clean(cmp.Or(m.Version, s.Fallback.Version)),
		Host:    plaintext.Clean(cmp.Or(m.Host, s.Fallback.Host)),
	}
}

// Service names the recorded program, by the input's name if nothing else does.
func (s *Source) Service() string { return cmp.Or(s.Deploy().Service, filepath.Base(s.Name)) }

// Command returns the program's name, and the arguments that may be secret only if they were asked for.
func (s *Source) Command() []string {
	if s.Manifest == nil {
		return nil
	}
	if s.KeepArgs {
		return s.Manifest.Command
	}
	return s.Manifest.PublicCommand()
}

// ReadTrace opens the trace for one pass.
func (s *Source) ReadTrace(pass func(*recording.File, trace.Options) (*trace.Info, error)) (*trace.Info, error) {
	return session.ReadTrace(s.Recording, pass)
}

// Stream is stream.Read for the trace.
func (s *Source) Stream(
	ctx context.Context, closed func(*stream.Closed) error, chunk func(*trace.Chunk) error,
) (*trace.Info, error) {
	return s.ReadTrace(func(file *recording.File, opts trace.Options) (*trace.Info, error) {
		return stream.Read(ctx, file, opts, closed, chunk)
	})
}

// TraceStart returns when the trace began, or zero. Only since Go 1.25 does a trace have a clock of its own.
func (s *Source) TraceStart(ownClock time.Time) time.Time {
	witnesses := []time.Time{ownClock}
	if m := s.Manifest; m != nil {
		for _, file := range m.Files {
			if file.Name == recording.TraceFile {
				witnesses = append(witnesses, file.Start)
			}
		}
		witnesses = append(witnesses, m.Start)
	}
	for _, t := range witnesses {
		if IsPlausible(t) {
			return t
		}
	}
	return time.Time{}
}

// IsPlausible reports whether a time is set, and fits into signed nanoseconds since 1970 with room to spare.
func IsPlausible(t time.Time) bool { return t.Unix() > 0 && t.Year() < 2200 }

// WarnAll passes on the warnings of something that was read.
func (s *Source) WarnAll(warnings []string) {
	for _, warning := range warnings {
		s.Warn(warning)
	}
}
