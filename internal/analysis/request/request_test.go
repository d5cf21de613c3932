package request

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const wholePath = "frontend network 4, frontend running 10, stock runnable 80, stock running 16"

func TestThePathGoesThroughTheCallee(t *testing.T) {
	r := find(t, on("stock", stock(0)), on("frontend", frontend()))
	wantPath(t, r, wholePath)
	var spans []string
	for _, s := range r.Spans {
		spans = append(spans, fmt.Sprint(s.Depth, " ", s.Name, " ", millis(s.Start), millis(s.Duration),
			millis(s.Queued), millis(s.OnPath), r.Recordings[s.Recording].Index))
	}
	if got, want := strings.Join(spans, "; "),
		"0 checkout 0 110 0 10 1; 1 call 5 100 0 4 1; 2 reserve 37 66 30 96 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := time.Unix(1700000000, 0).Add(10 * ms); !r.Start.Round(ms).Equal(want) {
		t.Errorf("it began at %v, not %v", r.Start, want)
	}
}

func TestRunningTimeIsRoughWithoutSamples(t *testing.T) {
	for samples, want := range map[int]bool{2: true, 12: false} {
		s := server(3, 2, ms, 0)
		for i := range samples {
			s.At(time.Duration(i+1)*10*ms).Sample(1, "main.sign:7 < main.handle:6")
		}
		s.At(125*ms).Preempt(1, "main.sign:7").At(130*ms).Run(1, 0).EndTask(1, 3)
		path := find(t, on("stock", s)).Path
		for _, p := range append(path.Parts, path.Steps[0].Part) {
			if p.Rough != (want && p.State == "running") {
				t.Errorf("with %d samples: got %+v", samples, p)
			}
		}
	}
}

func TestSamplesDoNotShortenARun(t *testing.T) {
	// The callee runs from 17 ms to 113 ms, from 50 ms to 90 ms in a span inside its own.
	callee := begin(server(3, 2, 17*ms, 0).At(20*ms).Sample(1, "main.sign:7").At(50*ms), 1, 4, 3, true, "sign")
	callee.At(60*ms).Sample(1, "main.sign:7").At(90*ms).EndTask(1, 4).At(100*ms).Sample(1, "main.sign:7").At(113*ms).
		EndTask(1, 3)
	r := find(t, on("frontend", frontend()), on("stock", callee))
	var steps []string
	for _, s := range r.Path.Steps {
		if s.Service == "stock" && millis(s.Time) > 0 {
			steps = append(steps, fmt.Sprint(s.Span, " ", millis(s.Start), millis(s.Time)))
		}
	}
	if got, want := strings.Join(steps, "; "), "reserve 7 33; sign 40 40; reserve 80 23"; got != want {
		t.Errorf("got the steps %q, want %q", got, want)
	}

	// This caller reads a first part of the answer at 70 ms, so its second wait begins after a sample.
	caller := begin(begin(tracetest.NewSim(1).At(10*ms), 1, 1, 0, false, "checkout").At(15*ms), 1, 2, 1, true, "call").
		Block(1, "network", reading)
	caller.At(70*ms).Wake(0, 1, "").Run(1, 0).At(72*ms).Block(1, "network", reading)
	caller.At(115*ms).Wake(0, 1, "").Run(1, 0).EndTask(1, 2).At(120*ms).EndTask(1, 1)
	wantPath(t, find(t, on("frontend", caller), on("stock", callee)),
		"frontend network 4, frontend running 12, stock running 94")
}

func TestSkewDoesNotChangeThePath(t *testing.T) {
	for skew, warning := range map[time.Duration]string{
		ms: "", -ms: "", -20 * ms: "20.0ms behind", -time.Second: "1.00s behind",
		10 * ms: "10.0ms ahead", 90 * ms: "90.0ms ahead", 5 * time.Second: "5.00s ahead",
	} {
		t.Run(skew.String(), func(t *testing.T) {
			r := find(t, on("frontend", frontend()), on("stock", stock(skew)))
			alignedBy, shift, warnings := ByClock, time.Duration(0), []string{}
			if warning != "" {
				alignedBy, shift, warnings = ByCalls, -skew, []string{warning}
			}
			wantPath(t, r, wholePath, warnings...)
			if in := r.Recordings[1]; in.AlignedBy != alignedBy || in.Shift.Round(ms) != shift {
				t.Errorf("aligned by %s, and shifted by %v", in.AlignedBy, in.Shift)
			}
		})
	}
}

func TestAHandlerThatGoesOnAfterAnsweringIsNoSkew(t *testing.T) {
	late := server(3, 2, 17*ms, 0).At(300*ms).EndTask(1, 3)
	wantPath(t, find(t, on("frontend", frontend()), on("stock", late)),
		"frontend network 2, frontend running 10, stock running 98")
}

func TestACallJoinsAQueueThatBeganBeforeIt(t *testing.T) {
	busy := server(3, 2, ms, 76*ms).At(113*ms).EndTask(1, 3)
	wantPath(t, find(t, on("frontend", frontend()), on("stock", busy)),
		"frontend network 4, frontend running 10, stock runnable 60, stock running 36")
}

func TestOneHostHasOneClock(t *testing.T) {
	late := server(3, 2, 65*ms, 0).At(135*ms).EndTask(1, 3)
	r := find(t, service{"frontend", "a", frontend().Bytes()}, service{"stock", "a", late.Bytes()})
	wantPath(t, r, "frontend network 50, frontend running 10, stock running 50")
}

func TestWhatIsMissingIsSaid(t *testing.T) {
	const noCallee = `of the path, the other end of a call is in no recording`
	t.Run("callee", func(t *testing.T) {
		r := find(t, on("frontend", frontend()))
		wantPath(t, r, "frontend network 100, frontend running 10", "100ms "+noCallee)
		if got := millis(r.Spans[1].Unrecorded); got != 100 {
			t.Errorf("%d ms are unrecorded", got)
		}
	})
	t.Run("caller", func(t *testing.T) {
		wantPath(t, find(t, on("stock", stock(0))), "stock runnable 50, stock running 16",
			`the caller of "reserve" in stock is in no recording`)
	})
	t.Run("service between", func(t *testing.T) {
		r := find(t, on("frontend", frontend()), on("stock", server(9, 8, 20*ms, 0).At(30*ms).EndTask(1, 9)))
		wantPath(t, r, "frontend network 100, frontend running 10", "leaves out 1 span", "100ms "+noCallee)
	})
	t.Run("end of the callee", func(t *testing.T) {
		r := find(t, on("frontend", frontend()),
			on("stock", server(3, 2, 17*ms, 30*ms).At(50*ms).Block(1, "sleep", "time.Sleep < main.sign:7").At(55*ms)))
		wantPath(t, r, "frontend network 62, frontend running 10, stock runnable 30, stock running 3, stock sleep 5",
			"60.0ms "+noCallee)
	})
	t.Run("end of the request", func(t *testing.T) {
		s := begin(tracetest.NewSim(1), 1, 1, 0, false, "checkout").At(5*ms).
			Block(1, "sleep", "time.Sleep < main.handle:6").At(50 * ms)
		r := find(t, on("frontend", s))
		wantPath(t, r, "frontend running 5, frontend sleep 45", "lacks the end of the request")
		if !r.Incomplete {
			t.Error("it counts as complete")
		}
	})
	t.Run("readable trace", func(t *testing.T) {
		r := find(t, on("frontend", frontend()), service{"broken", "", []byte("go 1.26 trace\x00\x00\x00rubbish")},
			on("stock", stock(0)))
		wantPath(t, r, wholePath, "left out")
	})
}

func TestOverlappingRecordingsCountOnce(t *testing.T) {
	early := server(3, 2, 1017*ms, 30*ms).WallClock(-time.Second).At(1050 * ms)
	r := find(t, on("stock", early), on("frontend", frontend()), on("stock", stock(0)), on("frontend", frontend()))
	wantPath(t, r, wholePath)
	if len(r.Spans) != 3 || len(r.Recordings) != 2 {
		t.Errorf("got %d spans in %d recordings", len(r.Spans), len(r.Recordings))
	}
}

func TestOfParallelCallsTheSlowestCounts(t *testing.T) {
	s := begin(tracetest.NewSim(1), 1, 1, 0, false, "checkout")
	s.Go(1, 2, "main.fetch", "main.handle:6").Go(1, 3, "main.fetch", "main.handle:6").
		Block(1, "sync", "sync.(*WaitGroup).Wait < main.handle:7")
	begin(s.Run(2, 0), 2, 2, 1, true, "quick").Block(2, "network", reading)
	begin(s.Run(3, 0), 3, 3, 1, true, "slow").Block(3, "network", reading)
	s.At(20*ms).Wake(0, 2, "").Run(2, 0).EndTask(2, 2).Exit(2)
	s.At(60*ms).Wake(0, 3, "").Run(3, 0).EndTask(3, 3).Wake(3, 1, "sync.(*WaitGroup).Done < main.fetch:13").Exit(3).
		Run(1, 0).EndTask(1, 1)
	r := find(t, on("frontend", s), on("price", server(4, 2, ms, 0).At(19*ms).EndTask(1, 4)),
		on("stock", server(5, 3, ms, 8*ms).At(59*ms).EndTask(1, 5)))
	wantPath(t, r, "frontend network 2, stock runnable 8, stock running 50")
}

func TestNobodyWaitsForAConsumer(t *testing.T) {
	consumer := server(3, 2, 17*ms, 0).Note(1, "UserLog", 3, "otel.kind", "consumer", tracetest.Stack("")).At(100*ms).
		EndTask(1, 3)
	wantPath(t, find(t, on("frontend", frontend()), on("mail", consumer)), "frontend network 100, frontend running 10",
		"in no recording")
}

func TestSpansThatAreEachOthersParentsMakeATree(t *testing.T) {
	r := find(t, on("a", server(1, 2, ms, 0).At(9*ms).EndTask(1, 1)),
		on("b", server(2, 1, 2*ms, 0).At(5*ms).EndTask(1, 2)))
	if len(r.Spans) != 2 || r.Spans[1].Depth != 1 {
		t.Errorf("got %+v", r.Spans)
	}
}

func TestWhyNothingIsFound(t *testing.T) {
	for _, c := range []struct {
		id   string
		in   *sim
		want string
	}{
		{"abc", frontend(), "among 2 spans in 1 execution trace from 2023-11-14 22:13:20 to 2023-11-14 22:13:21 UTC"},
		{"0000000000000002", frontend(), "That is the id of a span; its trace is " + traceID},
		{traceID, tracetest.NewSim(1).Task(1, 1, "plain"), "otelbridge"},
	} {
		_, err := lookFor(t, c.id, on("frontend", c.in))
		if _, ok := errors.AsType[*NotFoundError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.id, err, c.want)
		}
	}
	twin := frontend().Task(1, 7, "twin").Note(1, "UserLog", 7, tasks.SpanCategory,
		"ff"+traceID[2:]+"-0000000000000007", tracetest.Stack(""))
	if _, err := lookFor(t, traceID[16:], on("frontend", twin)); err == nil ||
		!strings.Contains(err.Error(), "more than one trace") {
		t.Errorf("half of an id: got %v", err)
	}
}
