package request

import (
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/analysis/tasks"
)

func TestIDsAsTheyArePasted(t *testing.T) {
	var want, other tasks.TraceID
	if err := want.UnmarshalText([]byte(traceID)); err != nil {
		t.Fatal(err)
	}
	other = want
	other[15]++
	for _, given := range []string{
		traceID, strings.ToUpper(traceID), "0x" + traceID, "\ufeff " + traceID + "\r\n",
		`"trace_id": "` + traceID + `",`, "TraceID=" + traceID,
		"traceparent: 00-" + traceID + "-00f067aa0ba902b7-01", "b3: " + traceID + "-00f067aa0ba902b7-1",
		traceID + ":f067aa0ba902b7:0:1",
		"X-Amzn-Trace-Id: Root=1-4bf92f35-77b34da6a3ce929d0e0e4736;Sampled=1", "4bf92f35-77b3-4da6-a3ce-929d0e0e4736",
		"a3ce929d0e0e4736", "11803532876627986230",
	} {
		if id, err := ParseID(given); err != nil || !id.matches(want) || id.matches(other) {
			t.Errorf("%q: got %v, %v", given, id, err)
		}
	}
	for _, given := range []string{
		"", "checkout", traceID + "0", strings.Repeat("0", 32), traceID + " " + traceID, "\x1b[31m",
	} {
		if id, err := ParseID(given); err == nil || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q: got %v, %v", given, id, err)
		}
	}
}
