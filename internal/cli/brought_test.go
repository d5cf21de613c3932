package cli

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

var broughtDir = testenv.Root("internal", "cli", "testdata", "brought")

// brought is an input as bug reports have them, and its right result. All are model-written and model-labelled.
type brought struct {
	Input, Warns             string
	Exit, Recordings         int
	Goroutines               int64
	Finding                  verdict.ID
	NoFinding                []verdict.ID `json:"no_finding"`
	Culprit, Funcs, Sections []string
}

func broughtCases(t *testing.T) (cases []brought) {
	mustSucceed(t, json.Unmarshal(testenv.ReadFile(t, filepath.Join(broughtDir, "expected.json")), &cases))
	return cases
}

func TestWhatPeopleBring(t *testing.T) {
	for _, c := range broughtCases(t) {
		t.Run(c.Input, func(t *testing.T) { c.check(t, filepath.Join(broughtDir, c.Input)) })
	}
}

func (c brought) check(t *testing.T, input string) {
	status, stdout, stderr := goscope(t, nil, "report", "-json", "-no-compiler", input)
	if status != c.Exit {
		t.Fatalf("status %d\n%s", status, stderr)
	}
	reports := []json.RawMessage{json.RawMessage(stdout)}
	if c.Recordings > 0 {
		var all struct{ Recordings []json.RawMessage }
		mustSucceed(t, json.Unmarshal(reports[0], &all))
		reports = all.Recordings
	}
	if len(reports) != max(1, c.Recordings) {
		t.Errorf("%d recordings", len(reports))
	}
	for _, text := range reports[:len(reports)-c.Exit] {
		stderr += c.checkReport(t, text)
	}
	if !regexp.MustCompile("(?i)" + c.Warns).MatchString(stderr) {
		t.Errorf("no warning matches %s:\n%s", c.Warns, stderr)
	}
}

func (c brought) checkReport(t *testing.T, text []byte) (caveats string) {
	var sections map[string]any
	r := model.Report{Digest: new(digest.Digest)}
	mustSucceed(t, json.Unmarshal(text, &sections))
	mustSucceed(t, json.Unmarshal(text, &r))
	for _, section := range c.Sections {
		if sections[section] == nil {
			t.Errorf("no section %s", section)
		}
	}
	isNamed := len(r.Findings) > 0 && r.Findings[0].ID == c.Finding &&
		slices.Contains(c.Culprit, r.Findings[0].Culprit.Func)
	if c.Finding != "" && !isNamed || len(verdict.Matching(r.Findings, c.NoFinding)) > 0 {
		t.Errorf("findings: %+v", r.Findings)
	}
	mayWarn := c.Sections != nil || c.Warns != ""
	if c.Goroutines > 0 && r.Stacks.Goroutines != c.Goroutines || !mayWarn && len(r.Warnings) > 0 {
		t.Errorf("got %+v, with the warnings %q", r.Stacks, r.Warnings)
	}
	for _, function := range c.Funcs {
		if !strings.Contains(string(text), `"func": "`+function+`"`) {
			t.Errorf("no %s", function)
		}
	}
	for _, caveat := range r.Caveats {
		caveats += caveat.Text + "\n"
	}
	return caveats
}

func TestAnonymizedHangsKeepTheirFindings(t *testing.T) {
	for _, c := range broughtCases(t) {
		if c.Finding == "" && c.NoFinding == nil {
			continue
		}
		input, hidden := filepath.Join(broughtDir, c.Input), filepath.Join(t.TempDir(), "hidden.zip")
		succeed(t, "export", "-format", "zip", "-anonymize", "-o", hidden, input)
		same := func(a, b verdict.Finding) bool {
			return a.ID == b.ID && a.Severity == b.Severity && a.Culprit.Line == b.Culprit.Line &&
				len(a.Waits) == len(b.Waits)
		}
		if want, got := reportOf(t, input).Findings, reportOf(t, hidden).Findings; !slices.EqualFunc(got, want, same) {
			t.Errorf("%s: got %+v\nwant %+v", c.Input, got, want)
		}
	}
}
