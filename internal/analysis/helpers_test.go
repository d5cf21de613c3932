package analysis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	ms      = time.Millisecond
	wgGo    = "sync.(*WaitGroup).Go"
	wgEntry = "sync.(*WaitGroup).Go.func1"
)

type (
	sim = tracetest.Sim
	g   = tracetest.G
)

type tester interface {
	Helper()
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

func defaultOptions(window trace.Window) Options {
	return Options{
		Window: window, Top: 3, RankBy: trace.StatesWhere(trace.State.Executing),
		MMU: []string{gc.MMUPauses, gc.MMUBackground, gc.MMUAssist},
	}
}

func summarize(t tester, src trace.Source, opts Options) *Summary {
	t.Helper()
	s, err := Summarize(context.Background(), src, opts)
	if err != nil {
		t.Fatalf("Summarize: %v", err)
	}
	return s
}

func whole(t tester, s *sim) *Summary {
	t.Helper()
	return summarize(t, s.Reader(), defaultOptions(trace.Window{}))
}

// millis rounds away the nanoseconds by which the steps of one instant are set apart.
func millis(d time.Duration) int64 { return d.Round(ms).Milliseconds() }

// listed writes the non-zero times of a map in milliseconds, as in "exec=3 sleep=5".
func listed(byName map[string]time.Duration) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if n := millis(byName[name]); n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", name, n))
		}
	}
	return strings.Join(parts, " ")
}

func timesByState(b *tally.Breakdown) map[string]time.Duration {
	byState := maps.Clone(b.Block)
	byState["running"], byState["assist"], byState["sweep"] = b.Exec-b.Assist-b.Sweep, b.Assist, b.Sweep
	byState["runnable"], byState["syscall"], byState["blocked syscall"] = b.SchedWait, b.Syscall-b.SyscallBlocked,
		b.SyscallBlocked
	return byState
}

func wantStates(t tester, what string, b *tally.Breakdown, want string) {
	t.Helper()
	if got := listed(timesByState(b)); got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func wantEqual[T comparable](t tester, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func groupCounts(s *Summary, runtime bool) string {
	counts := map[string]time.Duration{}
	for _, group := range s.Groups {
		if group.Runtime == runtime {
			counts[group.Name] = time.Duration(group.Count) * ms
		}
	}
	return listed(counts)
}

func named(t tester, list []annotation.Annotation, name string) annotation.Annotation {
	t.Helper()
	i := slices.IndexFunc(list, func(a annotation.Annotation) bool { return a.Name == name })
	if i < 0 {
		t.Fatalf("no %q in %+v", name, list)
	}
	return list[i]
}
