package perfetto

import (
	"context"
	"time"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

// survey is what must be known before a recording's first packet, and only its whole trace tells.
type survey struct {
	source   *export.Source
	start    time.Time // zero if unknown
	duration trace.Time
	// An origin indexes names and counts.
	origins origins
	names   []string
	counts  []int
	// older counts the goroutines from before the trace, which may show up late in it.
	older [numClasses]int64
}

type surveyor struct {
	*survey
	grouper *groups.Grouper
	places  []int // in origins, by slot
}

// takeSurvey reads a source's trace. The caller must close its origins.
func takeSurvey(ctx context.Context, source *export.Source) (*survey, error) {
	s := &surveyor{survey: &survey{}}
	info, err := source.ReadTrace(func(file *recording.File, opts trace.Options) (*trace.Info, error) {
		return trace.Read(ctx, file, opts, func() []trace.Consumer {
			s.origins.close()
			s = &surveyor{
				survey:  &survey{source: source, origins: origins{pages: map[int]*page{}}},
				grouper: groups.NewGrouper(),
			}
			return []trace.Consumer{s}
		})
	})
	if err != nil {
		s.origins.close()
		return nil, err
	}
	s.start, s.duration, s.names = source.TraceStart(info.Start), info.Duration, s.grouper.Names()
	return s.survey, nil
}

func (s *surveyor) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		s.grouper.Observe(e, &c.Symbols)
		switch e.Kind {
		case trace.GoFound:
			s.older[classOf[e.To]]++
			fallthrough
		case trace.GoCreate:
			*slab.Grow(&s.places, e.G) = s.origins.reserve()
		case trace.GoExit, trace.GoCut:
			origin := s.grouper.Retire(e)
			*slab.Grow(&s.counts, slab.Slot(origin))++
			s.origins.fill(s.places[e.G], origin)
		}
	}
}
