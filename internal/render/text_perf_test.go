package render

import (
	"reflect"
	"testing"

	"github.com/goscope/goscope/internal/format/perf"
)

var perfSummary = reflect.TypeFor[perf.Summary]()

func TestPerfFieldsAreDocumented(t *testing.T) { checkDocumented(t, perfSummary, "perf.md") }
