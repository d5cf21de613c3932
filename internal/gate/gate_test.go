package gate

import (
	"testing"

	"github.com/goscope/goscope/internal/verdict"
)

func TestFindings(t *testing.T) {
	leaking := Evidence{Verdict: verdict.Verdict{Findings: []verdict.Finding{{ID: verdict.GoroutineLeak}}}}
	blind := Evidence{Verdict: verdict.Verdict{Blind: []verdict.ID{verdict.GoroutineLeak}}}
	whole, partial := Evidence{HasTrace: true}, Evidence{HasTrace: true, Gap: "cut"}
	for name, test := range map[string]struct {
		recordings []Evidence
		want       Outcome
	}{
		"nothing found":       {[]Evidence{whole}, Passed},
		"one of two has gaps": {[]Evidence{partial, whole}, NotJudged},
		"cannot show it":      {[]Evidence{blind}, NotJudged},
		"found beside a gap":  {[]Evidence{partial, leaking}, Tripped},
	} {
		for _, id := range []verdict.ID{verdict.GoroutineLeak, AnyFinding} {
			if got := Findings([]verdict.ID{id}, test.recordings); got.Outcome != test.want {
				t.Errorf("%s, %s: got %+v", name, id, got)
			}
		}
	}
}

func TestAGapOutranksATrip(t *testing.T) {
	if got := Overall(Result{Outcome: Tripped}, Result{Outcome: NotJudged}, Result{Outcome: Passed}); got != NotJudged {
		t.Errorf("got %s", got)
	}
}
