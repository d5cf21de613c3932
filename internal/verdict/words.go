package verdict

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// name writes a place in a sentence.
func name(p stack.Place) string {
	return cmp.Or(stack.Short(p.Func), "code that the recording does not show")
}

// where writes places in a sentence, as in "main.load, inside yaml.parse".
func where(at Places) string {
	if at.Inside.Func == "" || at.Inside == at.Culprit {
		return name(at.Culprit)
	}
	return name(at.Culprit) + ", inside " + name(at.Inside)
}

// activity words a state of an account.
func activity(state string) string {
	switch state {
	case trace.Running.String():
		return "computing"
	case trace.BlockedSleep.String():
		return "asleep"
	case trace.Runnable.String():
		return "waiting for a processor"
	case trace.Syscall.String():
		return "making system calls"
	case trace.SyscallBlocked.String():
		return "blocked in system calls"
	case trace.BlockedNetwork.String():
		return "waiting for the network"
	case trace.BlockedSync.String(), trace.BlockedCond.String():
		return "waiting for other goroutines"
	case trace.BlockedChanSend.String(), trace.BlockedChanReceive.String(), trace.BlockedSelect.String():
		return "waiting on channels"
	case trace.BlockedUnknown.String():
		return "waiting for something that the recording does not show"
	case critical.StateTimer:
		return "waiting for a timer"
	case critical.StatePause:
		return "with the world stopped"
	case critical.StatePool:
		return "waiting for a place in a pool"
	case critical.StateLock:
		return "waiting for a lock"
	case stateRuntime:
		return "in Go's scheduler"
	case stateOffCPU:
		return "or more off the CPU"
	case critical.StateIdle:
		return "idle"
	}
	if strings.Contains(state, "GC") {
		return "collecting garbage"
	}
	return fmt.Sprintf("in the state %q", state)
}

// mostly says what most of some parts are spent on, as in ", mostly computing in main.seal".
func (f *facts) mostly(ps parts, known Places) string {
	if len(ps) == 0 {
		return ""
	}
	state := ps.heaviest().State
	alike := ps.where(func(p *part) bool { return p.State == state })
	if ratio(alike.total(), ps.total()) < most {
		return ""
	}
	if at := f.locate(alike.weighted()); at.Culprit.Func != known.Culprit.Func && at.Culprit.Func != "" {
		return fmt.Sprintf(", mostly %s in %s", activity(state), name(at.Culprit))
	}
	return ", mostly " + activity(state)
}

// remedies are for the work that the table of library frames knows, the most telling first.
var remedies = []struct {
	meaning      stack.Meaning
	what, advice string
}{
	{stack.CompilesRegexp, "compiling regular expressions",
		"Compile each regexp once, in a package variable, and use it again."},
	{stack.CompilesTemplate, "parsing templates", "Parse each template once, at the start, and only execute it here."},
	{stack.MakesCompressor, "making compressors",
		"A new compressor sets up about a megabyte. Keep them in a sync.Pool, and Reset one for each stream."},
	{stack.LoadsTimeZone, "loading time zones", "Load each time zone once, and keep the Location."},
	{stack.Handshake, "TLS handshakes", "Keep connections open and use them again, " +
		"so that a handshake serves many requests."},
	{stack.Compresses, "compressing", "Choose a lower level or a faster format, " +
		"and compress what is sent many times only once."},
	{stack.HashesPassword, "hashing passwords", "That is slow on purpose. Do it once for a session, not for each " +
		"request, limit the rate of logins, and check that its cost setting is the one you meant."},
	{stack.JoinsStrings, "joining strings", "Each + copies both strings. Collect the pieces in a strings.Builder."},
	{stack.GrowsSlice, "growing slices", "Make the slice with the capacity that it will need, or use one again."},
	{stack.Reflects, "reflection", "Work out what reflection finds once for each type, " +
		"or write or generate code for the type."},
	{stack.SQL, "SQL queries", "Fetch fewer rows. If the database runs in this process, as SQLite does, " +
		"see whether the query's plan scans a table, which an index would spare."},
}

// remedy returns a sentence on what a good part of the time goes on, and the advice for it, if the table knows.
func remedy(ps parts) (sentence, advice string) {
	for _, r := range remedies {
		if share := ps.shareOf(r.meaning); share >= goodPart {
			return fmt.Sprintf(" %s of that goes on %s.", units.Percent(share), r.what), r.advice
		}
	}
	return "", ""
}

// adviceAt adds to advice for the code that has the cost, if the user cannot change that code.
func adviceAt(at Places, advice string) string {
	if at.Inside.Func == "" {
		return advice
	}
	return advice + " The code is a dependency's: " +
		"see whether a newer version or an option does that, or call it less often."
}
