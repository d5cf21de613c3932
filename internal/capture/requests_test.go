//go:build linux || darwin

package capture_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/export/anonymize"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/testenv"
)

func TestRequests(t *testing.T) {
	testenv.Full(t, "routers' modules")
	eachRelease(t, func(t *testing.T, s setting) {
		s.dir = testenv.Root("internal", "capture", "testdata", "servers")
		s.env = append(s.env, "GOFLAGS=-buildvcs=false -tags=nomsgpack") // the tag spares gin a large dependency
		bare := filepath.Join(t.TempDir(), "bare.trace")
		allocations, err := s.command(t, "go", "run", ".", "-trace", bare).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, allocations)
		}
		t.Run("bare", func(t *testing.T) { checkServers(t, bare, false) })

		t.Run("anonymized", func(t *testing.T) { checkAnonymized(t, testenv.ReadFile(t, bare)) })

		run := s.start(t, "run", ".").wait(0)
		run.whole()
		t.Run("run", func(t *testing.T) { checkServers(t, filepath.Join(run.dir, recording.TraceFile), true) })
		contains(t, string(allocations), run.stdout)
		equal(t, "a made-up word in the report", strings.Contains(strings.ToLower(run.stderr), "madeup"), false)
	})
}

func checkServers(t *testing.T, file string, hasRoutes bool) {
	data := testenv.ReadFile(t, file)
	equal(t, "a made-up word in the trace", bytes.Contains(bytes.ToLower(data), []byte("madeup")), false)
	summary, err := analysis.Summarize(t.Context(), bytes.NewReader(data), analysis.Options{Top: 1})
	check(t, err)
	equal(t, "the warnings", fmt.Sprint(summary.Warnings), "[]")
	equal(t, "the pools", fmt.Sprint(summary.Signals.PoolSizes), fmt.Sprint(map[string]int{
		"DB.SetMaxOpenConns": 2, "the Transport's MaxConnsPerHost": 3, "the semaphore's size": 4,
		"the errgroup's SetLimit": 5,
	}))
	wanted, callers := wantedTasks(hasRoutes), 0
	for _, task := range summary.Tasks {
		equal(t, task.Name+": the incomplete", task.Incomplete, 0)
		if strings.HasPrefix(task.Name, "calls: ") {
			checkCalls(t, &task)
			callers++
			continue
		}
		name := tidyClosure(task.Name)
		checkTask(t, &task, wanted[name])
		delete(wanted, name)
	}
	equal(t, "the number of callers", callers, 20)
	for name := range maps.Keys(wanted) {
		t.Errorf("there is no task %q", name)
	}
}

func checkAnonymized(t *testing.T, data []byte) {
	endpointsOf := func(data []byte) (list []string) {
		summary, err := analysis.Summarize(t.Context(), bytes.NewReader(data), analysis.Options{Top: 1})
		check(t, err)
		for _, task := range summary.Tasks {
			if task.Kind != "" {
				list = append(list, fmt.Sprintln(task.Kind, task.Count, task.Handler.Line, task.Streams))
			}
		}
		slices.Sort(list)
		return list
	}
	var renamed bytes.Buffer
	_, err := trace.Rewrite(t.Context(), &renamed, bytes.NewReader(data), trace.Options{},
		anonymize.NewNames(io.Discard))
	check(t, err)
	equal(t, "the endpoints", fmt.Sprint(endpointsOf(renamed.Bytes())), fmt.Sprint(endpointsOf(data)))
}

// wantedTasks merges the endpoints that a trace cannot tell apart.
func wantedTasks(hasRoutes bool) map[string]endpoint {
	tasks := map[string]endpoint{}
	for _, e := range endpoints {
		name := trace.UnknownHandler
		if strings.Contains(e.facts, "grpc") {
			name = trace.UnknownMethod
		}
		if e.handler != "" {
			e.handler = "main." + e.handler
			name = e.handler
		}
		if hasRoutes || strings.Contains(e.facts, "named") {
			name = cmp.Or(e.route, name)
		}
		e.count += tasks[name].count
		e.facts += tasks[name].facts
		tasks[name] = e
	}
	return tasks
}

func checkTask(t *testing.T, task *annotation.Annotation, want endpoint) {
	kind := "http"
	if strings.Contains(want.facts, "marked") {
		kind = ""
	} else if strings.Contains(want.facts, "grpc") {
		kind = "grpc"
	}
	handler := tidyClosure(task.Handler.Func)
	if want.handler == "" && quickHandler.MatchString(handler) {
		handler = ""
	}
	equal(t, task.Name, fmt.Sprintln(task.Count, task.Kind, handler, task.Streams),
		fmt.Sprintln(want.count, kind, want.handler, strings.Contains(want.facts, "streams")))
	equal(t, task.Name+": the number of calls", len(task.Calls), 0)
}

// quickHandler matches what a CPU sample or a preemption may happen to show.
var quickHandler = regexp.MustCompile(`^main\.(quick|\w+Router\.func|.*\.Ping)$`)

// closureName leaves out the function that inlined a closure's own, and its number.
var closureName = regexp.MustCompile(`^main\.(?:.*\.)?([a-z]\w+)\.func[\d.]+$`)

func tidyClosure(name string) string { return closureName.ReplaceAllString(name, "main.$1.func") }

// checkCalls takes a task with a name such as "calls: http 2, 5, in turn".
func checkCalls(t *testing.T, task *annotation.Annotation) {
	parts := strings.Split(task.Name, ", ")
	var got []string
	for _, call := range task.Calls {
		got = append(got, fmt.Sprint(call.Kind, " ", call.PerTask))
	}
	equal(t, task.Name, strings.Join(got, ", "), strings.Fields(parts[0])[1]+" "+parts[1])
}
