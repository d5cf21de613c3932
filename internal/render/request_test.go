package render

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/model"
)

func TestASpanTellsOfQueueingThatMatters(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		whole, queued time.Duration
		want          string
	}{
		{300 * ms, 114 * ms, "114ms"},
		{300 * ms, 2 * ms, ""},
		{10 * ms, ms / 2, ""},
	} {
		span := &request.Span{Name: "GET /reserve", Service: "stock", Duration: c.whole, Queued: c.queued,
			States: &tally.Breakdown{}}
		r := &model.Request{Request: &request.Request{Duration: c.whole, Spans: []*request.Span{span}}}
		out := writtenBy(t, func(w io.Writer) error { return Request(w, r, TextOptions{Top: 5}) })
		_, rest, _ := strings.Cut(out, "the call arrived ")
		if got, _, _ := strings.Cut(rest, " before this span began"); got != c.want {
			t.Errorf("queued for %v of %v: got %q, want %q in\n%s", c.queued, c.whole, got, c.want, out)
		}
	}
}
