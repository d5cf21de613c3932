package trace_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	connection = "net/http.(*conn).serve"
	dispatch   = " < net/http.HandlerFunc.ServeHTTP < net/http.serverHandler.ServeHTTP < " + connection
	idle       = "internal/poll.(*FD).Read < net.(*conn).Read < bufio.(*Reader).Peek < " + connection
	finishes   = "syscall.write < net/http.(*response).finishRequest < " + connection
)

// requests lists those that were not taken back, as their names with their lengths.
type requests struct {
	validator
	begun map[trace.TaskID]trace.Time
	list  []string
}

func (r *requests) Consume(c *trace.Chunk) {
	r.validator.Consume(c)
	for _, e := range c.Of(trace.Kinds(trace.TaskBegin, trace.TaskEnd)) {
		if e.Kind == trace.TaskBegin {
			r.begun[e.Task()] = e.Time
			continue
		}
		length := (e.Time - r.begun[e.Task()]).Round(time.Millisecond)
		delete(r.begun, e.Task())
		if e.Request().Has(trace.Older | trace.Unfinished) {
			length = -1
		}
		if !e.Request().Has(trace.Void) {
			r.list = append(r.list, fmt.Sprint(c.Symbols.Name(e.Name), " ", length))
		}
	}
}

func wantRequests(t *testing.T, s *tracetest.Sim, want ...string) {
	t.Helper()
	r := &requests{begun: map[trace.TaskID]trace.Time{}}
	if _, err := trace.ReadOnce(t.Context(), s.Reader(), trace.Options{}, r); err != nil || r.err != nil {
		t.Fatal(err, r.err)
	}
	if len(r.begun) > 0 || !slices.Equal(r.list, want) {
		t.Errorf("%d tasks never end, and the %d requests are %.200q", len(r.begun), len(r.list), r.list)
	}
}

func idleServer() *tracetest.Sim {
	s := tracetest.NewSim(2).Go(1, 2, connection, "net/http.(*Server).Serve").Block(1, "chan receive", "main.main")
	return s.Run(2, 0).Block(2, "network", idle)
}

func TestARequestLastsFromItsWakeUpToItsAnswer(t *testing.T) {
	const ms = time.Millisecond
	s := idleServer().At(10*ms).Wake(0, 2, "").At(12*ms).Run(2, 0).Block(2, "sleep", "time.Sleep < main.show"+dispatch)
	s.NextGeneration().At(15*ms).Wake(0, 2, "").Run(2, 0).Syscall(2, finishes).Return(2).Block(2, "network", idle)
	s.At(20*ms).Wake(0, 2, "").Run(2, 0).At(21*ms).Syscall(2, finishes).Return(2).Block(2, "network", idle)
	wantRequests(t, s, "main.show 5ms", trace.UnknownHandler+" 1ms")
}

func TestAWaitForTheGCWhileReadingIsAPartOfTheRequest(t *testing.T) {
	s := idleServer().Wake(0, 2, "").Run(2, 0)
	s.Block(2, "GC mark assist wait for work", "net/http.(*conn).readRequest < "+connection)
	s.At(2*time.Millisecond).Wake(0, 2, "").Run(2, 0).Block(2, "network", "net.Dial < main.show"+dispatch)
	s.At(5*time.Millisecond).Wake(0, 2, "").Run(2, 0).Syscall(2, finishes).Return(2).Block(2, "network", idle)
	wantRequests(t, s, "main.show 5ms")
}

func TestAConnectionThatClosesBringsNoRequest(t *testing.T) {
	wantRequests(t, idleServer().Wake(0, 2, "").Run(2, 0).Exit(2))
	wantRequests(t, idleServer().Wake(0, 2, "").NextGeneration().Run(2, 0).Exit(2))
}

func TestARequestThatOutlivesTheTraceIsIncomplete(t *testing.T) {
	s := idleServer().Wake(0, 2, "").Run(2, 0).Block(2, "sleep", "time.Sleep < main.show"+dispatch)
	wantRequests(t, s, "main.show -1ns")
}

func TestEveryOneOfManyRequestsIsFound(t *testing.T) {
	const many = 20_000 // more than one chunk holds
	s := idleServer()
	for range many {
		s.Wake(0, 2, "").Run(2, 0).Syscall(2, "syscall.read < main.show"+dispatch).Return(2)
		s.Syscall(2, finishes).Return(2).Block(2, "network", idle)
	}
	wantRequests(t, s, slices.Repeat([]string{"main.show 0s"}, many)...)
}
