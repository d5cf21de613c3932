package render

import (
	"reflect"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

func TestEveryDiffFieldIsDocumented(t *testing.T) {
	checkDocumented(t, reflect.TypeFor[gate.Diff](), "diff.md", reflect.TypeFor[verdict.Finding]())
}

func awkwardDiff() *gate.Diff {
	change := compare.Change{Old: 1e6, New: 2e6, Delta: new(1.0), Per: compare.PerTask}
	lock := func(culprit string) verdict.Finding {
		return verdict.Finding{ID: "lock", Severity: verdict.High, Summary: "<b>waits</b> for @bob",
			Places: verdict.Places{Culprit: stack.Place{Func: culprit}}}
	}
	return &gate.Diff{Diff: &compare.Diff{Comparison: &compare.Comparison{
		Basis: compare.Basis{Per: compare.PerTask, Task: "*a*"},
		Findings: &compare.Findings{Stayed: []compare.Stayed{{Old: lock("main.a"), New: lock("main.(*T).b"),
			CulpritChanged: true}}},
		Tasks: []compare.Latency{{Name: "a|b `c` <i>", OldCount: 1, NewCount: 2}},
		Profiles: []compare.Functions{{Type: profile.CPU, Unit: "nanoseconds", Total: &change,
			Functions: []compare.Function{
				{Func: "example.com/a/very/long/import/path.(*Server).handleTheRequestAtLength", Change: change},
			}}},
	}}}
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	var out strings.Builder
	if err := DiffMarkdown(&out, awkwardDiff(), 5); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| `` a\\|b `c` <i> `` count | 1 | 2 |", `per "\*a\*" task`, "\\<b\\>waits\\</b\\> for `@bob`",
		`the culprit changed from main.a to main.(\*T).b`, "| 1.00ms/task | 2.00ms/task | +100% |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %s in\n%s", want, &out)
		}
	}
}

func TestDiffNamesAreTidy(t *testing.T) {
	at := func(culprit, inside string) verdict.Finding {
		places := verdict.Places{Culprit: stack.Place{Func: culprit}, Inside: stack.Place{Func: inside}}
		return verdict.Finding{ID: verdict.CPUHotspot, Severity: verdict.High, Summary: "Slow.", Places: places}
	}
	items := findingItems(&compare.Findings{Stayed: []compare.Stayed{
		{Old: at("a.io/app/v2.load", ""), New: at("a.io/app/v2.read", ""), CulpritChanged: true},
		{Old: at("main.load", "gopkg.in/yaml%2ev3.parse"), New: at("main.load", "gopkg.in/yaml%2ev3.scan")},
		{Old: at("main.load", "a.io/lib/v2.Get"), New: at("main.load", "a.io/lib/v3.Get")},
	}})
	var got []string
	for _, one := range items {
		got = append(got, strings.TrimPrefix(one.text, "cpu-hotspot (high): "))
	}
	functions := []compare.Function{
		{Func: "a.io/nats%2ego.Dial"}, {Func: "a.io/lib/v2.Get"}, {Func: "a.io/lib/v3.Get"},
	}
	for _, row := range functionSection(compare.Functions{Functions: functions}).rows {
		got = append(got, row.name)
	}
	want := []string{
		"Slow. (the culprit changed from a.io/app.load to a.io/app.read)",
		"Slow. (was inside gopkg.in/yaml.parse)",
		"Slow.",
		"a.io/nats.go.Dial", "a.io/lib/v2.Get", "a.io/lib/v3.Get",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestDiffFitsTheTerminal(t *testing.T) {
	var out strings.Builder
	if err := DiffText(&out, awkwardDiff(), Terminal{Width: 60}, 5); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if runewidth.StringWidth(line) > 60 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestSmallFiguresAreNotRoundedToNothing(t *testing.T) {
	for want, got := range map[string]string{
		"0.00417/task": figure(inCounts, 1.0/240, compare.PerTask),
		"0.250 B/s":    figure(inBytes, 0.25, compare.PerSecond),
		"0":            figure(inBytes, 0, compare.PerSecond),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
