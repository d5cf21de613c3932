package parquet

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

func TestDocsNameEveryColumn(t *testing.T) {
	documented := map[Table][]string{}
	for section := range strings.SplitSeq(string(testenv.ReadFile(t,
		testenv.Root("docs", "reference", "export-parquet.md"))), "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(section, -1) {
			documented[Table(title)] = append(documented[Table(title)], strings.Split(cell[1], "`, `")...)
		}
	}
	documented[Tasks] = append(documented[Tasks], documented[Regions]...)
	for _, table := range Tables {
		var columns []string
		for _, field := range table.schema().Fields() {
			columns = append(columns, field.Name())
		}
		slices.Sort(columns)
		slices.Sort(documented[table])
		if !slices.Equal(columns, documented[table]) {
			t.Errorf("%s has %q, and the docs %q", table, columns, documented[table])
		}
	}
}

func TestServiceNamesStayText(t *testing.T) {
	for _, name := range []string{"..", `a/b\c`, "null", "__HIVE_DEFAULT_PARTITION__", "x=1*{é}%20+"} {
		escaped := escape(name)
		if back, err := url.PathUnescape(escaped); err != nil || back != name || escaped == name ||
			strings.ContainsAny(escaped, `/\=*{+`) {
			t.Errorf("%q became %q", name, escaped)
		}
	}
	long := strings.Repeat("界", 300)
	if a, b := escape(long+"a"), escape(long+"b"); a == b || len("service="+a) > 255 {
		t.Errorf("long names became %q and %q", a, b)
	}
}
