package compare

import (
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// hotspots makes one of each word, which is a culprit or culprit:inside. In brackets, it is another finding's symptom.
func hotspots(words string) []verdict.Finding {
	findings := []verdict.Finding{{ID: verdict.GCPressure}}
	for word := range strings.FieldsSeq(words) {
		culprit, inside, _ := strings.Cut(strings.Trim(word, "[]"), ":")
		f := verdict.Finding{ID: verdict.CPUHotspot, Summary: word}
		f.Culprit, f.Inside = stack.Place{Func: culprit}, stack.Place{Func: inside}
		if word[0] == '[' {
			findings[0].Symptoms = append(findings[0].Symptoms, f)
		} else {
			findings = append(findings, f)
		}
	}
	return findings
}

func TestOneIDAtSeveralPlaces(t *testing.T) {
	// - went, + came, = stayed, > stayed with another culprit
	for _, c := range []struct{ name, before, after, want string }{
		{"the order changes", "a:x a:y", "a:y a:x", "a:y=a:y a:x=a:x"},
		{"one of a culprit's two is fixed", "a:x a:y", "a:y", "-a:x a:y=a:y"},
		{"one is fixed and another comes", "a b", "b c", "-a +c b=b"},
		{"the cost moves within a dependency", "a:x b", "b a:y", "b=b a:x=a:y"},
		{"a dependency gets another caller", "a:x b:y", "c:y", "-a:x b:y>c:y"},
		{"the culprit counts before the dependency", "a:x", "b:x a:y", "+b:x a:x=a:y"},
		{"the only one is renamed", "a", "b", "a>b"},
		{"it becomes a symptom", "a", "b [a]", "+b a=[a]"},
		{"a symptom stays one", "a:x [a:y]", "[a:y]", "-a:x"},
		{"no culprit is not the same culprit", ":x :y", ":y :z", "-:x +:z :y=:y"},
		{"a major version", "a:m/v2.F a:m/v2.G", "a:m/v3.G", "-a:m/v2.F a:m/v2.G=a:m/v3.G"},
	} {
		f := matchFindings(hotspots(c.before), hotspots(c.after))
		var got []string
		for _, went := range f.Went {
			got = append(got, "-"+went.Summary)
		}
		for _, came := range f.Came {
			got = append(got, "+"+came.Summary)
		}
		for _, s := range f.Stayed[1:] {
			sign := map[bool]string{false: "=", true: ">"}[s.CulpritChanged]
			got = append(got, s.Old.Summary+sign+s.New.Summary)
		}
		if text := strings.Join(got, " "); text != c.want {
			t.Errorf("%s: got %s, want %s", c.name, text, c.want)
		}
	}
}
