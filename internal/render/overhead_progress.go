package render

import (
	"fmt"
	"io"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

// OverheadProgress keeps a line of status on a terminal, and lists above it the comparisons that have ended.
func OverheadProgress(w io.Writer, width int) (update func(measure.Progress), done func()) {
	const eraseLine = "\r\x1b[K"
	listed := 0
	update = func(p measure.Progress) {
		for ; listed < p.Job; listed++ {
			for _, r := range result.Analyse(&store.Set{Measurements: p.All[listed : listed+1]}).Results {
				fmt.Fprintf(w, "%s%s: %s\n", eraseLine, plaintext.Clean(r.Raw.Job.String()), ChangeText(r.Wall))
			}
		}
		status := fmt.Sprintf("%d/%d  about %v left  %v: %s",
			p.Job+1, len(p.All), p.Left.Round(time.Second), p.All[p.Job].Job, p.Doing)
		fmt.Fprint(w, eraseLine, runewidth.Truncate(plaintext.Clean(status), width-1, "…"))
	}
	return update, func() {
		fmt.Fprint(w, eraseLine)
		if listed > 0 {
			fmt.Fprintln(w)
		}
	}
}
