package request

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis/spans"
	"github.com/goscope/goscope/internal/base/units"
)

// plant makes a tree of the spans in some recordings. The first of r.Spans is then the one that the path is of.
func (r *Request) plant(recordings []*Recording) {
	all, byID := distinctSpans(recordings)
	var roots []*Span
	for _, s := range all {
		if parent := byID[s.task.IDs.Parent]; parent != nil && !parent.isUnder(s) { // damaged ids must not make a loop
			s.parent, parent.children = parent, append(parent.children, s)
		} else {
			roots = append(roots, s)
		}
	}
	isFirst := func(s *Span) bool { return s.Parent == "" && !s.task.CutAtStart }
	slices.SortStableFunc(roots, func(a, b *Span) int {
		return cmp.Or(trueFirst(isFirst(a), isFirst(b)), cmp.Compare(b.Duration, a.Duration))
	})
	r.list(roots)
	for _, s := range r.Spans {
		s.Recording = slices.Index(r.Recordings, s.in)
		if s.Recording < 0 {
			s.Recording, r.Recordings = len(r.Recordings), append(r.Recordings, s.in)
		}
	}
	first := roots[0]
	r.Duration, r.Incomplete = first.Duration, first.Cut != ""
	if r.Incomplete {
		r.warnf("the recording of %s lacks the %s of the request, so it took longer than is shown", first.Service,
			first.Cut)
	}
	if first.Parent != "" {
		r.warnf("the caller of %q in %s is in no recording, so this may be only a part of the request", first.Name,
			first.Service)
	}
	if len(roots) > 1 {
		r.warnf("the path leaves out %s whose parent is in no recording, such as %q in %s: "+
			"a service between is not recorded, or its span began before its recording",
			units.Plural(len(roots)-1, "span"), roots[1].Name, roots[1].Service)
	}
}

// distinctSpans keeps the fullest copy of a span that is in several recordings, as in flight recordings that overlap.
func distinctSpans(recordings []*Recording) (all []*Span, byID map[[8]byte]*Span) {
	slices.SortStableFunc(recordings, func(a, b *Recording) int {
		return cmp.Compare(len(b.spans.List), len(a.spans.List))
	})
	byID = map[[8]byte]*Span{}
	for _, in := range recordings {
		for _, task := range in.spans.List {
			switch kept := byID[task.IDs.Span]; {
			case kept == nil:
				kept = new(newSpan(task, in))
				all, byID[task.IDs.Span] = append(all, kept), kept
			case isFuller(task, kept.task):
				*kept = newSpan(task, in)
			}
		}
	}
	return all, byID
}

func isFuller(a, b *spans.Span) bool {
	return b.Incomplete && cmp.Or(trueFirst(!a.Incomplete, false), trueFirst(!a.CutAtStart, !b.CutAtStart),
		cmp.Compare(b.Duration, a.Duration)) < 0
}

func newSpan(task *spans.Span, in *Recording) Span {
	s := Span{
		ID: hex.EncodeToString(task.IDs.Span[:]), Name: task.Name, Service: in.Service, Task: task.Task,
		Goroutine: task.Goroutine,
		Duration:  task.Duration, States: task.States, task: task, in: in,
	}
	if task.IDs.Parent != [8]byte{} {
		s.Parent = hex.EncodeToString(task.IDs.Parent[:])
	}
	if task.CutAtStart {
		s.Cut = "start"
	} else if task.Incomplete {
		s.Cut = "end"
	}
	return s
}

func (s *Span) isUnder(other *Span) bool {
	for s != nil && s != other {
		s = s.parent
	}
	return s != nil
}

// list puts trees into r.Spans, with children in the order of their starts as far as those are known.
func (r *Request) list(roots []*Span) {
	r.Spans = nil
	var add func(spans []*Span, depth int)
	add = func(spans []*Span, depth int) {
		for _, s := range spans {
			s.Depth, r.Spans = depth, append(r.Spans, s)
			slices.SortStableFunc(s.children, func(a, b *Span) int { return cmp.Compare(a.Start, b.Start) })
			add(s.children, depth+1)
		}
	}
	add(roots, 0)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (r *Request) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
