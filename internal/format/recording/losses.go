package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ExecWarning ends the warning of a program that replaced itself with another.
const ExecWarning = "when the program called exec"

// Execed reports whether the process went on as another program, unrecorded.
func (m *Manifest) Execed() bool {
	return slices.ContainsFunc(m.Warnings, func(w string) bool { return strings.HasSuffix(w, ExecWarning) })
}

// Crashed reports whether the program died, and did not exit or get stopped in one of the usual ways.
func (e Exit) Crashed() bool {
	if e.Reason == ExitSignal {
		return !slices.Contains([]string{"SIGINT", "SIGTERM", "SIGHUP"}, e.Signal)
	}
	return e.Reason == ExitPanic || e.Reason == ExitDeadlock
}

// Failed reports whether the program crashed, or exited with a status other than 0.
func (e Exit) Failed() bool { return e.Crashed() || e.Reason == ExitNormal && e.Status != 0 }

// Unseen says why an ending leaves some of the program's work unrecorded, or returns "". Whoever chooses
// where a report ends vouches for a program that exits with a failure by design.
func (e Exit) Unseen(endIsChosen bool) string {
	switch {
	case e.Crashed():
		return "the program crashed, so the rest of its work was not seen"
	case e.Failed() && !endIsChosen:
		return fmt.Sprintf("the program failed with status %d, so some of its work may not have been seen\n"+
			"If that is how it ends, give -to with the time to judge", e.Status)
	}
	return ""
}

// Few servers have metrics, so whatever else answers at their path only says that there are none.
var noMetrics = regexp.MustCompile(`^absent|^the server answered [234]| instead of `)

// Unfetched returns what attach failed to fetch from a server that has it.
// Its warnings say so, in the form "KIND, KIND: CAUSE".
func (m *Manifest) Unfetched() (lost []FileKind) {
	if m.Producer != ByAttach {
		return nil
	}
	for _, warning := range m.Warnings {
		names, cause, _ := strings.Cut(warning, ": ")
		for name := range strings.SplitSeq(names, ", ") {
			if m.lostTo(cause, FileKind(name)) {
				lost = append(lost, FileKind(name))
			}
		}
	}
	return lost
}

func (m *Manifest) lostTo(cause string, kind FileKind) bool {
	hasPart := slices.ContainsFunc(m.Files, func(f FileEntry) bool { return f.Kind == kind })
	switch {
	case kind != KindDump && !slices.Contains(Profilers, kind):
		return false
	case hasPart:
		return kind != KindTrace // a partial trace still serves the gates that do not rest on it
	case kind == KindMetrics:
		return !noMetrics.MatchString(cause)
	}
	return !strings.HasPrefix(cause, "the server answered 404")
}
