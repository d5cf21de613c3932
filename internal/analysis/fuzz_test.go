package analysis

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

var negativeNumber = regexp.MustCompile(`(_ns|count)":-`)

// FuzzAnalyses checks that whatever the reader lets through gives figures that add up.
func FuzzAnalyses(f *testing.F) {
	for _, seed := range append(tracetest.Seeds(), working().Bytes(), collecting().Bytes(), spanning().Bytes()) {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, from uint8) {
		window := trace.Window{From: ms / 10 * time.Duration(from)}
		s, err := Summarize(context.Background(), bytes.NewReader(data), defaultOptions(window))
		if err != nil {
			return
		}
		if encoded, err := json.Marshal(s); err != nil || negativeNumber.Match(encoded) {
			t.Fatalf("%s, %v", encoded, err)
		}
		wantWholePath(t, s)
		wantWholeSpans(t, data)
		if index := indexed(t, data).Index; index != nil {
			opts := defaultOptions(trace.Window{From: window.From, To: window.From + 1 + s.Trace.Duration/2})
			opts.Index = index
			wantWholePath(t, summarize(t, bytes.NewReader(data), opts))
		}
		p := makeProfile(t, bytes.NewReader(data), profiles.Options{Type: profile.Wall, Window: window, Runtime: true})
		total, _ := p.Top(false)
		for _, group := range s.Groups {
			total.Flat -= int64(group.Total)
		}
		wantEqual(t, "wall profile less the groups", total.Flat, 0)
		if p, err := Profile(context.Background(), bytes.NewReader(data), nil,
			profiles.Options{Type: profile.Wall, Filter: filter.Names{Task: "t"}}); err == nil {
			wantEqual(t, "writing", p.WritePprof(io.Discard), nil)
		}
	})
}
