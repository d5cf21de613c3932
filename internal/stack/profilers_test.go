package stack

import (
	"strings"
	"testing"
)

func TestProfilerAnswersForItsOwnWork(t *testing.T) {
	for calls, want := range map[string]string{
		"compress/flate.NewWriter net/http/pprof.Index main.logged":         "net/http/pprof.Index",
		"compress/flate.NewWriter runtime/pprof.profileWriter":              "runtime/pprof.profileWriter",
		"net/http.(*response).Write runtime/trace.Start.func1":              "runtime/trace.Start.func1",
		"net/http.(*response).Write main.page runtime/trace.WithRegion":     "",
		"compress/flate.NewWriter runtime/pprof.WriteHeapProfile main.main": "",
	} {
		var s Stack
		for name := range strings.FieldsSeq(calls) {
			s = append(s, Frame{Func: name})
		}
		if s.IsProfilers() != (want != "") || s.IsPrograms() != (want == "") || want != "" && s.Place().Func != want {
			t.Errorf("%s is booked to %s", calls, s.Place().Func)
		}
	}
}
