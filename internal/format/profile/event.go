package profile

import "strings"

// PerfEvent is how one event of a perf recording is asked for. The profile's own type is then Perf.
func PerfEvent(name string) Type { return Perf + ":" + Type(name) }

// Event returns the event that a type asks perf for, which is "" for the main one.
func (t Type) Event() (name string, isPerf bool) {
	if t == Perf {
		return "", true
	}
	return strings.CutPrefix(string(t), string(Perf)+":")
}
