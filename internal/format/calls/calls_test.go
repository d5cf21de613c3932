package calls

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

// main calls parse twice, which calls next, and itself through expr.
func example() *Sums {
	function := func(id uint32, f Function) Recorded { return Recorded{ID: id, Function: f} }
	return &Sums{
		Probe: 10,
		Functions: []Recorded{
			function(2, Function{Func: "main", Count: 1, Total: 9000, Self: 1000}),
			function(3, Function{Func: "parse", Count: 5, Total: 8000, Self: 2500}),
			function(4, Function{
				Func: "next", Count: 100, Total: 5000, Self: 5000, States: &States{Exec: 400, SchedWait: 4600},
			}),
			{
				ID:           5,
				Function:     Function{Func: "expr", Count: 3, Total: 2000, Self: 500, Spread: &Spread{Max: 900}},
				SlowestStart: 1700, SlowestGoroutine: 7,
			},
		},
		Tree: []Node{
			{Parent: Root, Function: 2, Count: 1, Self: 1000},
			{Parent: 0, Function: 3, Count: 2, Self: 1000},
			{Parent: 1, Function: 4, Count: 100, Self: 5000, Waited: 4600},
			{Parent: 1, Function: 5, Count: 3, Self: 500},
			{Parent: 3, Function: 3, Count: 3, Self: 1500},
		},
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSummary(t *testing.T) {
	summary := example().Summarize(3, 1000)
	type row struct {
		name     string
		probes   int
		tooSmall bool
	}
	var rows []row
	for _, f := range summary.Calls {
		rows = append(rows, row{f.Func, int(f.Probes), f.TooSmall})
	}
	same(t, rows, []row{{"next", 1000, true}, {"parse", 1080, false}, {"main", 1090, false}, {"expr", 60, false}})
	same(t, summary.Calls[3].Slowest, []Slowest{{7, 700, 900}})
	same(t, summary.Count(), int64(109))
	same(t, summary.Tree, []*Branch{{"main", 1, 9000, 1000,
		[]*Branch{{"parse", 2, 8000, 1000, []*Branch{{"next", 100, 5000, 5000, []*Branch{}}}}}}})
}

func TestDamagedSums(t *testing.T) {
	for _, text := range []string{``, `{"functions": [`, `{"tree": [{"parent": 0}]}`, `{"tree": [{"parent": -2}]}`,
		`[]`} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	sums, err := Parse(strings.NewReader(`{"functions": [{"func": "a\u001b[2Jb"}]}`))
	if err != nil || strings.Contains(sums.Functions[0].Func, "\x1b") {
		t.Errorf("got %+v, %v", sums, err)
	}
}

func TestChart(t *testing.T) {
	outer := Call{Goroutine: 1, Function: 2, Start: 100, End: 1000, Incomplete: true}
	inner := func(function uint32, start, end int64) Call { return Call{1, function, 1, start, end, false} }
	data := []byte(Header)
	for _, call := range []Call{inner(3, 500, 700), inner(3, 200, 202), inner(4, 204, 206), inner(3, 300, 302),
		{Goroutine: 2, End: 900}, outer, outer} {
		data = call.Append(data)
	}
	chart, err := ParseChart(bytes.NewReader(data[:len(data)-1]))
	if err != nil {
		t.Fatal(err)
	}
	same(t, chart.Bars(1, 0, 1000, 10), []Bar{{outer, 1, false}, {inner(3, 200, 206), 2, true},
		{inner(3, 300, 302), 1, false}, {inner(3, 500, 700), 1, false}})
	same(t, chart.Bars(1, 203, 300, 1), []Bar{{outer, 1, false}, {inner(4, 204, 206), 1, false}})
	same(t, len(chart.Bars(3, 0, 1000, 1)), 0)

	if _, err := ParseChart(strings.NewReader("something else entirely")); err == nil {
		t.Error("another kind of file was read")
	}
}
