package groups

import (
	"maps"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// unknownGroup holds the goroutines of which the trace shows no stack at all.
const unknownGroup = "(unknown)"

// watchersGroup holds the connection watchers of a trace that was fetched over HTTP. It
// does not show whose each is, but they do no work, and those of the profilers last longest.
const watchersGroup = "net/http/pprof.(connection watchers)"

// Adopt takes the origins that a Grouper has found in all of the trace, since one may name the goroutines of another.
func (o *Grouper) Adopt(whole *Grouper) {
	for _, origin := range whole.list {
		o.intern(origin)
	}
	maps.Copy(o.entries, whole.entries)
}

// Names returns the names of the groups, once the trace has ended. A name may be there more than once.
func (o *Grouper) Names() []string {
	entriesAt := map[stack.Place][]string{}
	for _, origin := range o.list {
		if origin.entry != "" {
			entriesAt[origin.site] = append(entriesAt[origin.site], origin.entry)
		}
	}
	names := make([]string, len(o.list))
	fetched := slices.ContainsFunc(o.list, func(o origin) bool { return stack.Package(o.entry) == "net/http/pprof" })
	for id, origin := range o.list {
		switch entries := entriesAt[origin.site]; {
		case fetched && origin.entry == stack.ConnectionWatcher:
			names[id] = watchersGroup
		case origin.entry != "":
			names[id] = origin.entry
		case origin.site == stack.Place{}:
			names[id] = unknownGroup
		case len(entries) == 1 && isLiteralAt(o.entries[entries[0]], origin.site):
			names[id] = entries[0]
		default:
			names[id] = "started by " + origin.site.String()
		}
	}
	return names
}

// isLiteralAt reports whether a function is the literal in a call such as
// wg.Go(func() {...}). Then every goroutine from that site runs it, seen or not;
// a site that passes on a variable may start anything.
func isLiteralAt(function, site stack.Place) bool {
	caller := strings.TrimPrefix(site.Func, stack.Package(site.Func))
	return function.File == site.File && function.Line >= site.Line && strings.Contains(function.Func, caller+".")
}
