package perfetto

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

func TestRandomSchedules(t *testing.T) {
	x := newExporter(t)
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		from := rapid.IntRange(0, len(schedule.Ticks)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(schedule.Ticks)).Draw(t, "to")
		im := x.export(t, Options{From: time.Duration(from) * ms, To: time.Duration(to) * ms},
			x.source("app", schedule.Trace))
		for tick, states := range schedule.Ticks {
			now := time.Duration(tick)*ms + ms/2
			got, want := map[string]string{}, map[string]string{}
			for _, s := range im.slices {
				if s.start <= now && now < s.end && s.category == "state" {
					got[s.parent.name] = strings.TrimPrefix(strings.TrimPrefix(s.name, "blocked: "), "GC ")
				} else if s.start <= now && now < s.end && s.category == "processor" {
					got[fmt.Sprint("G", s.args["goroutine"], " has")] += "a processor"
				}
			}
			if from <= tick && tick < to {
				counts := map[string]int64{}
				for g, state := range states {
					want[fmt.Sprint("G", g)] = strings.TrimPrefix(state, "GC ")
					if state == "running" || state == "assist" || state == "syscall" {
						want[fmt.Sprint("G", g, " has")] = "a processor"
					}
					counts[state]++
				}
				levels := map[string]int64{
					"Running": counts["running"] + counts["assist"], "Runnable": counts["runnable"],
					"In a syscall": counts["syscall"] + counts["blocked syscall"],
				}
				levels["Blocked"] = int64(len(states)) - levels["Running"] - levels["Runnable"] - levels["In a syscall"]
				for name, want := range levels {
					if got := im.level("Goroutines by state/"+name, now); got != want {
						t.Fatalf("at %v, %s is %d, want %d", now, name, got, want)
					}
				}
			}
			if !maps.Equal(got, want) {
				t.Fatalf("at %v: got %v, want %v", now, got, want)
			}
		}
	})
}

func TestAgreesWithReport(t *testing.T) {
	testenv.Full(t, "perfetto-protos")
	workload := tracetest.BuildWorkload(t, "local")
	traces := map[string][]byte{}
	for _, scene := range []string{"mixed", "wrappers"} {
		traces[scene] = workload.Trace(t, scene, "")
	}
	for _, name := range []string{"shutdown", "slowdep"} {
		traces[name] = testenv.ReadFile(t, testenv.Root("internal", "verdict", "testdata", name+".trace.gz"))
	}
	for name, data := range traces {
		t.Run(name, func(t *testing.T) {
			x := newExporter(t)
			source := x.source("app", data)
			file, err := source.OpenTrace()
			must(t, err)
			defer file.Close()
			summary, err := analysis.Summarize(t.Context(), file, analysis.Options{Top: 1})
			must(t, err)
			got, want := figuresOf(x.export(t, Options{}, source)), reported(summary)
			for name := range maps.Keys(got) {
				want[name] += 0
			}
			for name, value := range want {
				if got[name] != value {
					t.Errorf("%s: %d, and the report has %d", name, got[name], value)
				}
			}
		})
	}
}

func figuresOf(im *imported) map[string]int64 {
	figures := map[string]int64{}
	for _, s := range im.slices {
		length := int64(s.end - s.start)
		group := strings.TrimPrefix(s.track[:strings.LastIndex(s.track, "/")], "app 1/Goroutines/")
		switch s.category {
		case "goroutine":
			figures[group+" count"]++
		case "state":
			name := s.name
			if strings.HasPrefix(name, "GC ") {
				name = "running"
			}
			figures[group+" "+strings.Replace(name, "blocked syscall", "syscall", 1)] += length
		case "task", "region":
			figures[s.category+" "+s.name+" count"]++
			if s.args["incomplete"] == nil {
				figures[s.category+" "+s.name] += length
			}
		case "gc":
			figures["cycles"]++
		case "pause":
			figures["paused"] += length
		}
	}
	return figures
}

func reported(summary *analysis.Summary) map[string]int64 {
	figures := map[string]int64{"cycles": summary.GC.Cycles, "paused": int64(summary.GC.STW)}
	for _, g := range summary.Groups {
		figures[g.Name+" count"] = g.Count
		figures[g.Name+" running"], figures[g.Name+" runnable"], figures[g.Name+" syscall"] = int64(g.Exec),
			int64(g.SchedWait), int64(g.Syscall)
		for reason, length := range g.Block {
			figures[g.Name+" blocked: "+reason] = int64(length)
		}
	}
	for _, a := range append(summary.Tasks, summary.Regions...) {
		figures[kindOf(a)+" "+a.Name+" count"] = a.Count
		if a.Distribution != nil {
			figures[kindOf(a)+" "+a.Name] = int64(a.Total)
		}
	}
	return figures
}

func kindOf(a annotation.Annotation) string {
	return map[bool]string{true: "task", false: "region"}[a.IsTask]
}
