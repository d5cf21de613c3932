package request

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	ms      = time.Millisecond
	traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	reading = "net.(*conn).Read < main.fetch:12"
)

type (
	sim = tracetest.Sim
	g   = tracetest.G
)

// begin begins a span whose id is also that of its task. A parent in another process is no task's parent.
func begin(s *sim, by g, id, parent int, isLocal bool, name string) *sim {
	parentTask, ids := 0, fmt.Sprintf("%s-%016x", traceID, id)
	if isLocal {
		parentTask = parent
	}
	if parent != 0 {
		ids += fmt.Sprintf("-%016x", parent)
	}
	s.Note(by, "UserTaskBegin", id, parentTask, name, tracetest.Stack("main.handle:5"))
	return s.Note(by, "UserLog", id, tasks.SpanCategory, ids, tracetest.Stack(""))
}

// frontend has span 1 from 10 ms to 120 ms. In span 2 it waits for an answer from 15 ms to 115 ms.
func frontend() *sim {
	s := begin(tracetest.NewSim(1).At(10*ms), 1, 1, 0, false, "checkout")
	begin(s.At(15*ms), 1, 2, 1, true, "call").Block(1, "network", reading)
	return s.At(115*ms).Wake(0, 1, "").Run(1, 0).EndTask(1, 2).At(120*ms).EndTask(1, 1).At(200 * ms)
}

// server gets a call, waits for a processor, and begins the call's span.
func server(id, parent int, arrival, queued time.Duration) *sim {
	s := tracetest.NewSim(1).Block(1, "network", "net.(*conn).Read < net/http.(*conn).serve:1")
	return begin(s.At(arrival).Wake(0, 1, "").At(arrival+queued).Run(1, 0), 1, id, parent, false, "reserve")
}

// stock serves frontend's call, 2 ms away, in 96 ms: 30 queued, 10 running, 50 preempted and 6 running.
// Its trace begins a second before frontend's.
func stock(skew time.Duration) *sim {
	s := server(3, 2, 1017*ms, 30*ms).WallClock(skew - time.Second)
	return s.At(1057*ms).Preempt(1, "main.sign:7").At(1107*ms).Run(1, 0).At(1113*ms).EndTask(1, 3).At(1200 * ms)
}

type service struct {
	name, host string
	trace      []byte
}

func on(name string, s *sim) service { return service{name, name + "-host", s.Bytes()} }

func lookFor(t *testing.T, text string, services ...service) (*Request, error) {
	t.Helper()
	var recordings []*recording.Recording
	for _, s := range services {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "trace.out"), s.trace, 0o600))
		must(t, recording.WriteManifest(dir, &recording.Manifest{
			Format: recording.Format, Service: s.name, Host: s.host, TraceFlushed: true,
		}))
		in, err := recording.Open(dir, nil)
		must(t, err)
		defer in.Close()
		recordings = append(recordings, in.Recordings...)
	}
	id, err := ParseID(text)
	must(t, err)
	return Find(context.Background(), recordings, id, Options{Steps: 100})
}

// find also checks that the path adds up in each of its forms.
func find(t *testing.T, services ...service) *Request {
	t.Helper()
	r, err := lookFor(t, traceID, services...)
	must(t, err)
	var ofParts, ofSpans, ofSteps time.Duration
	for _, p := range r.Path.Parts {
		ofParts += p.Time
	}
	for _, s := range r.Spans {
		ofSpans += s.OnPath
	}
	for _, s := range r.Path.Steps {
		if s.Start != ofSteps {
			t.Errorf("a step begins at %v, and the one before ends at %v", s.Start, ofSteps)
		}
		ofSteps += s.Time
	}
	if ofParts != r.Duration || ofSpans != r.Duration || ofSteps != r.Duration {
		t.Errorf("of %v, the parts have %v, the spans %v and the steps %v", r.Duration, ofParts, ofSpans, ofSteps)
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// millis rounds away the nanoseconds by which the steps of one instant are set apart.
func millis(d time.Duration) int64 { return d.Round(ms).Milliseconds() }

// wantPath compares the path's milliseconds by service and state, and some words of each warning.
func wantPath(t *testing.T, r *Request, want string, warnings ...string) {
	t.Helper()
	times := map[string]time.Duration{}
	for _, p := range r.Path.Parts {
		times[p.Service+" "+p.State] += p.Time
	}
	var got []string
	for _, name := range slices.Sorted(maps.Keys(times)) {
		if n := millis(times[name]); n != 0 {
			got = append(got, fmt.Sprint(name, " ", n))
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got the path %q\nwant %q", strings.Join(got, ", "), want)
	}
	if !slices.EqualFunc(r.Warnings, warnings, strings.Contains) {
		t.Errorf("got the warnings %q\nwant %q", r.Warnings, warnings)
	}
}
