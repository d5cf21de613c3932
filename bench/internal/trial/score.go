package trial

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// aspect is one thing that a report can have right.
type aspect int

const (
	firstFinding aspect = iota
	quiet
	sufferer
	handlers
	kinds
	counts
	medians
	aspects
)

var aspectNames = [aspects]string{"finding", "quiet", "suffers", "handlers", "kinds", "counts", "medians"}

// Score is that of one case, or a sum.
type Score struct {
	right, all [aspects]int
	misses     []string
}

// Judge scores a report. Counts are compared only if it covers the whole load.
func Judge(c Expectation, seen []Measured, got Report, whole bool) *Score {
	s := new(Score)
	var first finding
	if len(got.Findings) > 0 {
		first = got.Findings[0]
	}
	if len(c.Findings) == 0 {
		s.check(quiet, len(got.Findings) == 0, "the healthy service has %v", got.Findings)
	} else {
		named := slices.Contains(c.Findings, first.ID) && Selects(c.Culprit, first.Culprit.Func)
		s.check(firstFinding, named, "want %v in %v, got %v", c.Findings, c.Culprit, got.Findings)
	}
	for _, e := range seen {
		if e.Handler == "" {
			continue
		}
		t, found := got.taskOf(e)
		s.check(handlers, t.Handler.Func == e.Handler, "%s: want %s, got %q", e.Route, e.Handler, t.Handler.Func)
		s.check(kinds, t.Kind == KindOf(e.Route), "%s: got %q", e.Route, t.Kind)
		s.check(medians, found && isNear(t.P50, e.P50), "%s: want %v, got %v", e.Route, e.P50, t.P50)
		if whole {
			s.check(counts, t.Count == e.Count, "%s: want %d, got %d", e.Route, e.Count, t.Count)
		}
		if e.Handler == c.Handler {
			s.check(sufferer, found && first.Task == t.Name, "want %s, got %q", e.Route, first.Task)
		}
	}
	return s
}

func isNear(median, atClient time.Duration) bool {
	return (median - atClient).Abs() <= atClient/10+1500*time.Microsecond
}

func (s *Score) check(a aspect, right bool, format string, args ...any) {
	s.all[a]++
	if right {
		s.right[a]++
		return
	}
	s.misses = append(s.misses, aspectNames[a]+": "+fmt.Sprintf(format, args...))
}

func (s *Score) add(other *Score) {
	for a := range aspects {
		s.right[a] += other.right[a]
		s.all[a] += other.all[a]
	}
}

func (s *Score) String() string {
	var parts []string
	for a, name := range aspectNames {
		if s.all[a] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d/%d", name, s.right[a], s.all[a]))
		}
	}
	return strings.Join(parts, ", ")
}

// GrossMisses returns the misses that a busy machine cannot cause.
func (s *Score) GrossMisses() []string {
	return slices.DeleteFunc(slices.Clone(s.misses), func(miss string) bool {
		name, _, _ := strings.Cut(miss, ":")
		return name == aspectNames[quiet] || name == aspectNames[sufferer] || name == aspectNames[medians]
	})
}
