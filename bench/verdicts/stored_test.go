package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

// knownMisses are the stored recordings that get a wrong verdict. docs/reference/findings.md says why.
var knownMisses = []string{"dataloader-review-digest-fixed"}

// TestStoredRecordings holds the score on recordings that no busy machine can
// change. 'make verdicts VERDICTFLAGS=-store' renews them.
func TestStoredRecordings(t *testing.T) {
	s := scorer{goscope: filepath.Join(t.TempDir(), "goscope"), folder: testenv.Root(storedFolder)}
	build := exec.Command("go", "build", "-pgo=off", "-o", s.goscope, testenv.Root("cmd", "goscope"))
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cases, err := readCases("expected.json", regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	t.Run("whole", func(t *testing.T) { checkScore(t, s, cases, whole) })
	t.Run("anonymized", func(t *testing.T) {
		testenv.Full(t, "slow")
		checkScore(t, s, cases, anonymized)
	})
}

func checkScore(t *testing.T, s scorer, cases []program, in input) {
	result, err := s.score(cases, in)
	if err != nil {
		t.Fatal(err)
	}
	if !result.meetsTargets() {
		t.Errorf("%s: below the targets\n%s", in, result.text(false))
	}
	// A trace of tiny goroutines has megabytes, so a simulated one stands for it in package verdict.
	// Hung tests and pile-ups are found in dumps, which package cli takes from real programs.
	unseen := slices.DeleteFunc(verdict.IDs(), func(id verdict.ID) bool {
		return id == verdict.TinyGoroutines || id == verdict.HungTest || id == verdict.PileUp
	})
	for _, j := range result.judgements {
		if missed := in == whole && slices.Contains(knownMisses, j.name(j.variant)); j.right == missed {
			t.Errorf("%s, %s: right is %t, with %s", j.name(j.variant), in, j.right, describe(j.findings))
		}
		unseen = slices.DeleteFunc(unseen, func(id verdict.ID) bool {
			return j.variant == slow && j.right && j.findings[0].ID == id
		})
	}
	if len(unseen) > 0 {
		t.Errorf("%s: no stored recording has %v first", in, unseen)
	}
}

func TestAWrongVerdictDoesNotCount(t *testing.T) {
	p := program{Findings: []verdict.ID{verdict.Stall}, Culprit: []string{"main.f"}, Inside: []string{"lib.g"}}
	finding := func(id verdict.ID, culprit, inside string) verdict.Finding {
		f := verdict.Finding{ID: id}
		f.Culprit.Func, f.Inside.Func = culprit, inside
		return f
	}
	right, hotspot := finding(verdict.Stall, "main.f", "lib.g"), finding(verdict.CPUHotspot, "main.f", "lib.g")
	if !p.isNamedBy([]verdict.Finding{right}) || !p.isClearedBy([]verdict.Finding{hotspot}) ||
		p.isClearedBy([]verdict.Finding{right}) {
		t.Error("the right finding, or a hot spot alone, is misjudged")
	}
	for _, wrong := range [][]verdict.Finding{nil, {hotspot, right}, {finding(verdict.Stall, "lib.g", "lib.g")},
		{finding(verdict.Stall, "main.f", "")}} {
		if p.isNamedBy(wrong) {
			t.Errorf("%s counts", describe(wrong))
		}
	}
}
