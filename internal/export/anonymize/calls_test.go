package anonymize

import (
	"reflect"
	"slices"
	"testing"

	"github.com/goscope/goscope/internal/format/calls"
)

func textFields(t reflect.Type, path string) (paths []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return textFields(t.Elem(), path)
	case reflect.Struct:
		for field := range t.Fields() {
			paths = append(paths, textFields(field.Type, path+"."+field.Name)...)
		}
		return paths
	case reflect.Bool, reflect.Int, reflect.Int64, reflect.Uint32, reflect.Uint64, reflect.Float64:
		return nil
	}
	return []string{path}
}

// callSums copies every field but these two, so a new one that can hold text would leak.
func TestCallSumsHoldNoOtherText(t *testing.T) {
	got := textFields(reflect.TypeFor[calls.Sums](), "")
	if want := []string{".Functions.Function.Func", ".Functions.Function.File"}; !slices.Equal(got, want) {
		t.Errorf("calls.json can hold text in %v, and only %v are replaced", got, want)
	}
}
