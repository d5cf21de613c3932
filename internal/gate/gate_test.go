package gate

import (
	"testing"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/verdict"
)

func TestFindings(t *testing.T) {
	named := model.Recording{Path: "a"}
	leaking := &model.Report{Recording: named}
	leaking.Findings = []verdict.Finding{{ID: verdict.GoroutineLeak}}
	blind := &model.Report{Recording: named, Verdict: verdict.Verdict{Blind: []verdict.ID{verdict.GoroutineLeak}}}
	whole := &model.Report{Recording: named, Summary: new(analysis.Summary)}
	partial := &model.Report{Recording: named, Summary: new(analysis.Summary), Gap: "cut"}
	for name, test := range map[string]struct {
		recordings []*model.Report
		want       Outcome
	}{
		"nothing found":       {[]*model.Report{whole}, Passed},
		"one of two has gaps": {[]*model.Report{partial, whole}, NotJudged},
		"cannot show it":      {[]*model.Report{blind}, NotJudged},
		"found beside a gap":  {[]*model.Report{partial, leaking}, Tripped},
	} {
		for _, id := range []verdict.ID{verdict.GoroutineLeak, AnyFinding} {
			report := &model.Reports{Recordings: test.recordings}
			if got := Findings([]verdict.ID{id}, "input", report); got.Outcome != test.want {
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
