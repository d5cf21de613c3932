package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func spawning(count int, run time.Duration, site string) *sim {
	s := tracetest.NewSim(2)
	for i := range count {
		start, id := time.Duration(i)*(run+8*us), g(2+i)
		s.At(start).Go(1, id, "main.pixel", site).Run(id, 1).At(start + run).Exit(id)
	}
	return s
}

func TestTinyGoroutines(t *testing.T) {
	f := wantOf(t, spawning(12_000, us, "sync.(*WaitGroup).Go < main.render:5"), "tiny-goroutines in main.render")
	wantWords(t, f, "12,000 goroutines")
	wantOf(t, spawning(12_000, 40*us, "main.render:5"), "")
	wantOf(t, spawning(2000, us, "main.render:5"), "")
	wantOf(t, spawning(12_000, us, "net/http.(*connReader).startBackgroundRead < net/http.(*conn).serve"), "")
}
