// Package perfetto writes recordings as one trace in Perfetto's protobuf format.
package perfetto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
)

// DefaultMaxTracks is the usual value of Options.MaxTracks.
const DefaultMaxTracks = 1000

// Options choose what is written.
type Options struct {
	// From and To are measured from the start of the earliest trace. A To of 0 is the end.
	From, To time.Duration
	// MaxTracks limits the goroutines of one group that are shown at a time. It is at least 1.
	MaxTracks int
}

// Write streams the sources' traces to w, each as a process.
// Of several sources, one whose trace cannot be read is left out with a warning.
func Write(ctx context.Context, w io.Writer, sources []*export.Source, opts Options) error {
	var surveys []*survey
	for _, source := range sources {
		switch s, err := takeSurvey(ctx, source); {
		case err == nil:
			defer s.origins.close()
			surveys = append(surveys, s)
		case len(sources) == 1 || ctx.Err() != nil:
			return fmt.Errorf("%s: %w", source.Name, err)
		default:
			source.Warn("left out: " + plaintext.Cause(err))
		}
	}
	if len(surveys) == 0 {
		return errors.New("none of the recordings has a trace that can be read\n" +
			"Perfetto's format is made from execution traces")
	}
	epoch := earliest(surveys)
	f := &file{w: w}
	var length time.Duration
	for i, s := range surveys {
		seq := &sequence{file: f, id: uint64(i + 1)}
		if !s.start.IsZero() {
			seq.offset = s.start.Sub(epoch)
		} else if len(surveys) > 1 {
			s.source.Warn("its trace has no wall clock (Go 1.25 added it), " +
				"so it is shown from the start of the earliest")
		}
		length = max(length, seq.offset+s.duration)
		seq.from, seq.to = max(opts.From-seq.offset, 0), min(cmp.Or(opts.To, math.MaxInt64)-seq.offset, s.duration)
		if seq.from > seq.to || seq.from == seq.to && s.duration > 0 {
			if len(surveys) > 1 {
				s.source.Warn("left out: none of it lies between -from and -to")
			}
			continue
		}
		isFirst := f.lastTrack == 0
		seq.start(s.source.Name)
		if isFirst && !epoch.IsZero() {
			seq.setClock(epoch)
		}
		if err := writeProcess(ctx, seq, s, opts.MaxTracks); err != nil {
			return cmp.Or(f.err, fmt.Errorf("%s: %w", s.source.Name, err))
		}
	}
	if f.lastTrack == 0 {
		return fmt.Errorf("nothing was recorded between -from and -to; the last trace ends at %s",
			units.Duration(length))
	}
	return f.flush()
}

func earliest(surveys []*survey) (epoch time.Time) {
	for _, s := range surveys {
		if !s.start.IsZero() && (epoch.IsZero() || s.start.Before(epoch)) {
			epoch = s.start
		}
	}
	return epoch
}

// setClock tells the wall time at the file's time 0. Perfetto takes plain timestamps to be of the boot clock.
func (s *sequence) setClock(epoch time.Time) {
	m, packet := s.openPacket()
	m, snapshot := m.Open(packetClockSnapshot)
	m, boot := m.Open(snapshotClock)
	m, wall := m.Uint(clockID, bootTime).Uint(clockTimestamp, 0).Close(boot).Open(snapshotClock)
	m = m.Uint(clockID, realTime).Uint(clockTimestamp, uint64(epoch.UnixNano())).Close(wall)
	s.closePacket(m.Uint(snapshotPrimary, bootTime).Close(snapshot), packet)
}
