package viewer

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/stack"
)

// Found is what a search finds beyond the report and the metrics, which the page has.
type Found struct {
	// Trace is the id of a distributed trace, if the text can be one.
	Trace string `json:"trace,omitempty"`
	// Traced and Dumped are the goroutine whose id the text is.
	Traced *TracedGoroutine `json:"traced,omitempty"`
	Dumped *DumpedGoroutine `json:"dumped,omitempty"`
	// Functions are all that match, and Logs the first mostLogs.
	Functions []Hit               `json:"functions"`
	Logs      []timeline.FoundLog `json:"logs"`
	MoreLogs  bool                `json:"more_logs"`
}

// TracedGoroutine is one that the trace has.
type TracedGoroutine struct {
	timeline.Item
	Group string `json:"group"`
}

// DumpedGoroutine is one that a dump has, with the id of the first that is alike.
type DumpedGoroutine struct {
	stack.Place
	ID    uint64 `json:"id"`
	First uint64 `json:"first"`
}

// Hit is a function, and the types of profile that have it.
type Hit struct {
	Func  string         `json:"func"`
	Types []profile.Type `json:"types"`
}

const mostLogs = 200

var goroutineID = regexp.MustCompile(`^(?i:g|goroutine )?(\d{1,15})$`)

func (s *Server) search(ctx context.Context, one *subject, q *query) (*Found, error) {
	const shortestTraceID = 16
	text := strings.TrimSpace(q.Get("text"))
	if text == "" {
		return nil, badRequest("text is missing")
	}
	lower := strings.ToLower(text)
	matches := func(name string) bool { return strings.Contains(strings.ToLower(name), lower) }
	functions, err := one.functions()
	if err != nil {
		return nil, err
	}
	found := &Found{Logs: []timeline.FoundLog{}, Functions: []Hit{}}
	for _, f := range functions {
		if matches(f.Func) || matches(stack.Tidy(f.Func)) {
			found.Functions = append(found.Functions, f)
		}
	}
	if id, err := request.ParseID(text); err == nil && len(id.String()) >= shortestTraceID {
		found.Trace, lower = id.String(), id.String()
	}
	var goroutine uint64
	if match := goroutineID.FindStringSubmatch(text); match != nil {
		goroutine, _ = strconv.ParseUint(match[1], 10, 64) // it has only digits
		if group := one.stackGroupOf(goroutine); group != nil {
			found.Dumped = &DumpedGoroutine{group.Place, goroutine, group.IDs[0]}
		}
	}
	if whole, _ := one.whole(); whole.Summary == nil {
		return found, nil
	}
	return found, one.searchTrace(ctx, found, goroutine, matches)
}

func (one *subject) searchTrace(ctx context.Context, found *Found, goroutine uint64, matches func(string) bool) error {
	index, err := one.timelines.of(trace.Window{}).await(ctx)
	if err != nil {
		return err
	}
	if group, item, err := index.GroupOf(goroutine); err == nil {
		found.Traced = &TracedGoroutine{item, group}
	} else if !errors.Is(err, timeline.ErrNotFound) {
		return err
	}
	logs, err := index.FindLogs(ctx, matches, mostLogs+1)
	found.Logs, found.MoreLogs = logs[:min(mostLogs, len(logs))], len(logs) > mostLogs
	return err
}

// readFunctions lists those of every profile, on both sides of a comparison.
// The wall profile has all that the trace's other ones do.
func (s *Server) readFunctions(one *subject) (hits []Hit, err error) {
	whole, err := one.whole()
	if err != nil {
		return nil, err
	}
	index := map[string]int{}
	for _, t := range one.profileTypes(whole) {
		if slices.Contains(profile.TraceTypes, t) && t != profile.CPU && t != profile.Wall {
			continue
		}
		var samples []profile.Sample
		query := session.ProfileQuery{Type: t}
		if p, err := s.profile(s.ctx, one, query); err == nil { // or its flame graph tells why
			samples = p.Samples
		}
		if older := s.older[one.Recording]; older != nil {
			if p, err := older.Profile(s.ctx, query); err == nil {
				samples = slices.Concat(samples, p.Samples)
			}
		}
		for _, sample := range samples {
			for _, frame := range sample.Stack {
				i, known := index[frame.Func]
				if !known {
					i, index[frame.Func], hits = len(hits), len(hits), append(hits, Hit{Func: frame.Func})
				}
				hits[i].Types = uniq.Append(hits[i].Types, t)
			}
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return strings.Compare(a.Func, b.Func) })
	return hits, nil
}
