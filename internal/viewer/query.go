package viewer

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// badRequest is a fault in a request's parameters.
type badRequest string

func (b badRequest) Error() string { return string(b) }

// query reads parameters, and keeps the first fault.
type query struct {
	url.Values
	err error
}

func parseQuery(text string) *query {
	values, err := url.ParseQuery(text)
	q := &query{Values: values}
	if err != nil {
		q.failf("%v", err)
	}
	return q
}

func (q *query) failf(format string, args ...any) {
	if q.err == nil {
		q.err = badRequest(fmt.Sprintf(format, args...))
	}
}

// number returns the least value for a parameter that is absent or bad.
func (q *query) number(name string, least, most int64) int64 {
	if !q.Has(name) {
		return least
	}
	n, err := strconv.ParseInt(q.Get(name), 10, 64)
	if err != nil || n < least || n > most {
		q.failf("%s must be a whole number from %d to %d", name, least, most)
		return least
	}
	return n
}

const (
	maxTime = 1 << 53 // what JavaScript holds exactly
	maxID   = 1 << 53
)

func (q *query) time(name string) time.Duration { return time.Duration(q.number(name, 0, maxTime)) }

func (q *query) window() trace.Window {
	w := trace.Window{From: q.time("from"), To: q.time("to")}
	if q.Has("to") && w.To <= w.From {
		q.failf("to must be later than from")
	}
	return w
}

func (q *query) need(names ...string) {
	for _, name := range names {
		if !q.Has(name) {
			q.failf("%s is missing", name)
		}
	}
}

func (q *query) list(name string) []string {
	return strings.FieldsFunc(q.Get(name), func(r rune) bool { return r == ',' })
}

func oneOf[T ~string](q *query, name, value string, allowed ...T) T {
	if !slices.Contains(allowed, T(value)) {
		q.failf("%s must be one of %q", name, allowed)
	}
	return T(value)
}
