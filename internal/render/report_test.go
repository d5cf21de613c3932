package render

import (
	"reflect"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
)

func TestEveryJSONFieldIsDocumented(t *testing.T) {
	checkDocumented(t, reflect.TypeFor[model.Reports](), "json.md", perfSummary)
	checkDocumented(t, reflect.TypeFor[model.Request](), "json.md")
}

// checkDocumented looks for the JSON fields of a type in a page of docs, apart from those of the types in elsewhere.
func checkDocumented(t *testing.T, root reflect.Type, page string, elsewhere ...reflect.Type) {
	doc := string(testenv.ReadFile(t, testenv.Root("docs", "reference", page)))
	seen := map[reflect.Type]bool{}
	for _, typ := range elsewhere {
		seen[typ] = true
	}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			visit(typ.Elem())
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			return
		}
		seen[typ] = true
		for field := range typ.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.IsExported() || name == "-" {
				continue
			}
			visit(field.Type)
			if !field.Anonymous && (name == "" || !strings.Contains(doc, "`"+name+"`")) {
				t.Errorf("%v.%s (%q) is not in docs/reference/%s", typ, field.Name, name, page)
			}
		}
	}
	visit(root)
}

func TestTablesFitTheTerminal(t *testing.T) {
	p := &page{Terminal: Terminal{Width: 36}}
	table := newTable("name ", "count")
	table.add("example.com/deep/path/pkg.(*T).Method", "1")
	table.add("main.aVeryLongFunctionNameIndeed.func1", "22")
	table.add(strings.Repeat("世界", 12), "333")
	p.table(table)
	extra := newTable("name ", "remark ")
	extra.lastIsExtra = true
	extra.add(strings.Repeat("x", 30), strings.Repeat("y", 30))
	p.Width--
	p.table(extra)
	p.Width++
	p.item("Label", "words that go on for longer than the line does")
	lines := strings.Split(p.text.String(), "\n")
	for _, line := range lines {
		if runewidth.StringWidth(line) > p.Width {
			t.Errorf("too wide: %q", line)
		}
	}
	if lines[5] != "  "+strings.Repeat("x", 30) || lines[1] != "  pkg.(*T).Method                  1" ||
		lines[2] != "  …ngFunctionNameIndeed.func1     22" || runewidth.StringWidth(lines[3]) != p.Width {
		t.Errorf("got\n%s", p.text.String())
	}
}

func TestARareCallIsNotRoundedToNone(t *testing.T) {
	for perTask, want := range map[float64]string{0.006: "1 per 167 requests", 2.25: "2.2 per request"} {
		got := describeCall(&annotation.Annotation{IsTask: true, IsRequest: true}, annotation.Call{PerTask: perTask})
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}
