package main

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

// score is that of one case, or a sum.
type score struct {
	right, all [aspects]int
	misses     []string
}

func judge(c testCase, seen truth, got report) *score {
	s := new(score)
	var first finding
	if len(got.Findings) > 0 {
		first = got.Findings[0]
	}
	if len(c.Findings) == 0 {
		s.check(quiet, len(got.Findings) == 0, "the healthy service has %v", got.Findings)
	} else {
		named := slices.Contains(c.Findings, first.ID) && slices.Contains(c.Culprit, first.Culprit.Func)
		s.check(firstFinding, named, "want %v in %v, got %v", c.Findings, c.Culprit, got.Findings)
	}
	for _, e := range seen.Endpoints {
		t, found := got.taskOf(e)
		s.check(handlers, t.Handler.Func == e.Handler, "%s: want %s, got %q", e.Route, e.Handler, t.Handler.Func)
		s.check(kinds, t.Kind == kindOf(e.Route), "%s: got %q", e.Route, t.Kind)
		s.check(medians, found && isNear(t.P50, e.P50), "%s: want %v, got %v", e.Route, e.P50, t.P50)
		if c.mode == runMode {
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

func (s *score) check(a aspect, right bool, format string, args ...any) {
	s.all[a]++
	if right {
		s.right[a]++
		return
	}
	s.misses = append(s.misses, aspectNames[a]+": "+fmt.Sprintf(format, args...))
}

func (s *score) add(other *score) {
	for a := range aspects {
		s.right[a] += other.right[a]
		s.all[a] += other.all[a]
	}
}

func (s *score) String() string {
	var parts []string
	for a, name := range aspectNames {
		if s.all[a] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d/%d", name, s.right[a], s.all[a]))
		}
	}
	return strings.Join(parts, ", ")
}
