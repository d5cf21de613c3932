package render

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/testenv"
)

func TestTheOverviewFitsTheScreen(t *testing.T) {
	for _, name := range []string{"hotlock-slow", "gateway-slow", "kafka-invoice-events-slow", "idleserver-healthy"} {
		zip := filepath.Join(testenv.Root("bench", "verdicts", "testdata"), name+".zip")
		s, err := session.Open(zip, nil, progress.On(t.Output()))
		if err != nil {
			t.Fatal(err)
		}
		report, _, err := s.Report(t.Context(), session.DefaultReport())
		s.Close()
		if err != nil {
			t.Fatal(err)
		}
		for _, height := range []int{22, 24, 30, 40, 100, 0} {
			var out strings.Builder
			if err := Report(&out, report, TextOptions{Terminal: Terminal{Width: 80, Height: height}}); err != nil {
				t.Fatal(err)
			}
			text, hasRoom := out.String(), height == 100 || height == 0
			if !strings.Contains(text, "\nFindings") || hasRoom && !strings.Contains(text, "\nGoroutines") ||
				!hasRoom && strings.Count(text, "\n") >= height {
				t.Errorf("%s on %d lines:\n%s", name, height, text)
			}
		}
	}
}
