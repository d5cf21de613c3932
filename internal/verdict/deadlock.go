package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Deadlock is goroutines that wait for each other for good.
const Deadlock ID = "deadlock"

// blocked is goroutines that wait at one place for another goroutine.
type blocked struct {
	at    Places
	on    string // as a traceback spells it
	count int64
}

// suspicion ranks waits. Whoever waits for a group is nearly always a bystander.
func (b blocked) suspicion() int {
	return slices.IndexFunc([]string{"Mutex", "chan send", "Cond", "chan receive", "select", "WaitGroup", "semacquire"},
		func(word string) bool { return strings.Contains(b.on, word) })
}

func (b blocked) onLock() bool { return b.suspicion() == 0 }

const (
	allAsleep   = "Every goroutine is waiting for another, so none can go on"
	lockNotFree = "A lock has not been released for a long time, so its holder is stuck, probably in a deadlock"
)

// deadlock looks in the trace and in the dump. All the waiting that is stuck is its symptom.
func deadlock(f *facts) (found []candidate) {
	waits := f.elapsed.parts.where(func(p *part) bool { return p.Reason.Blocked() })
	for _, finding := range []*Finding{f.deadlockInTrace(), f.deadlockInDump()} {
		if finding != nil {
			found = append(found, candidate{Finding: *finding, account: f.elapsed, parts: waits})
		}
	}
	return found
}

func (f *facts) deadlockInTrace() *Finding {
	if f.Trace == nil {
		return nil
	}
	certain := !f.Windowed && f.Manifest.Exit.Reason == recording.ExitDeadlock ||
		slices.ContainsFunc(f.Pauses, func(p gc.Cause) bool {
			return p.Stack.Calls("runtime.goscopeConfirmDeadlock")
		})
	var waits []blocked
	var since trace.Time
	for _, s := range f.Survivors {
		b := blocked{f.locateOne(s.Stack), cmp.Or(dump.StateOf(s.Stack), s.State.String()), int64(len(s.Each))}
		last := slices.MaxFunc(s.Each, func(a, b trace.Window) int { return cmp.Compare(a.To, b.To) }).To
		if s.State.Blocked() && (certain || s.Stack.WaitsForLock() && f.isStuck(s)) {
			waits = append(waits, b)
			if certain || len(waits) == 1 {
				since = max(since, last)
			}
		}
	}
	span := trace.Window{From: max(since, f.window.From), To: f.window.To}
	// With waiters at one place only, whoever is running may be the holder.
	if !certain && (len(waits) == 0 || len(waits) == 1 &&
		(f.Manifest.Exit.Reason == recording.ExitNormal || f.Busy.Mean(span) > most)) {
		return nil
	}
	what := lockNotFree
	if certain {
		what = allAsleep
	}
	found := deadlockFinding(what, waits)
	found.Cost, found.Command = span.Length(), f.command("report", "-show", "goroutines,stacks")
	found.From, found.To = &span.From, &span.To
	return found
}

// isStuck reports whether one has waited for long, with no goroutine getting past that place meanwhile.
func (f *facts) isStuck(s *watch.Survivors) bool {
	first := slices.MinFunc(s.Each, func(a, b trace.Window) int { return cmp.Compare(a.To, b.To) }).To
	return f.window.To-max(first, f.window.From) >= stuckAfter &&
		!slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool {
			return h.Waiter.Place() == s.Stack.Place() &&
				(h.Span.To > f.window.To-stuckAfter || h.Longest.Length() > stuckAfter/2)
		})
}

func (f *facts) deadlockInDump() *Finding {
	stacks := f.Digest.Stacks
	if stacks == nil {
		return nil
	}
	var waits, stuck []blocked
	asleep, hasMain := true, false
	for _, g := range stacks.Groups {
		if g.Runtime || !stack.InModule(g.Func, g.File) && isTestRunners(g) {
			hasMain = hasMain || !g.Runtime
			continue
		}
		b := blocked{f.locateOne(framesOf(g)), g.State, g.Count}
		waits = append(waits, b)
		if b.onLock() && g.LongestWait > 0 {
			stuck = append(stuck, b)
		}
		asleep = asleep && b.suspicion() >= 0
		hasMain = hasMain || slices.ContainsFunc(g.Stack, func(p stack.Place) bool { return p.Func == "main.main" })
	}
	// A receive or a select may be waiting for a timer, which a dump does not show.
	timed := slices.ContainsFunc(waits, func(b blocked) bool { return b.on == "chan receive" || b.on == "select" })
	// So may a WaitGroup or a Cond, through time.AfterFunc.
	timed = timed || !slices.ContainsFunc(waits, func(b blocked) bool { return b.onLock() || b.on == "chan send" })
	var found *Finding
	switch {
	case strings.Contains(stacks.Cause, "deadlock") || f.Manifest.Exit.Reason == recording.ExitDeadlock:
		found = deadlockFinding(allAsleep, waits)
	case asleep && hasMain && !timed && len(waits) > 0:
		found = deadlockFinding("Every goroutine of the program is waiting for another, probably in a deadlock", waits)
	case len(stuck) > 0:
		found = deadlockFinding(lockNotFree, stuck)
	default:
		return nil
	}
	found.Command = f.command("report", "-show", "stacks")
	return found
}

func framesOf(g digest.StackGroup) (frames stack.Stack) {
	for _, p := range g.Stack {
		frames = append(frames, stack.Frame{Func: p.Func, File: p.File, Line: p.Line})
	}
	return frames
}

// isTestRunners marks the goroutines of package testing itself, such as the one that ends a test which has timed out.
func isTestRunners(g digest.StackGroup) bool {
	return slices.ContainsFunc(g.Stack, func(p stack.Place) bool { return strings.HasPrefix(p.Func, "testing.(*M).") })
}

func deadlockFinding(what string, waits []blocked) *Finding {
	const named = 4
	var merged []blocked
	var count int64
	for _, b := range waits {
		count += b.count
		if i := slices.IndexFunc(merged, func(m blocked) bool { return m.at == b.at && m.on == b.on }); i >= 0 {
			merged[i].count += b.count
		} else {
			merged = append(merged, b)
		}
	}
	rank := func(b blocked) uint {
		if !stack.InModule(b.at.Culprit.Func, b.at.Culprit.File) {
			return ^uint(0)
		}
		return uint(b.suspicion())
	}
	slices.SortStableFunc(merged, func(a, b blocked) int { return cmp.Compare(rank(a), rank(b)) })
	var list []string
	for _, b := range merged[:min(named, len(merged))] {
		list = append(list, fmt.Sprintf("%s in %v on %s", units.Count(b.count), b.at.Culprit,
			cmp.Or(b.on, "something unknown")))
	}
	if len(merged) > named {
		list = append(list, "more in "+units.Plural(len(merged)-named, "other place"))
	}
	found := &Finding{
		Summary: what + ".",
		Advice: "Take locks in one order everywhere, and none while waiting for a channel or another goroutine. " +
			"For a channel, check who is meant to receive, send or close, and whether it gets that far.",
		CostKind: Wall, Severity: High, Evidence: evidence{"goroutines": float64(count)},
	}
	if len(merged) > 0 {
		found.Places, found.Summary = merged[0].at, what+": "+strings.Join(list, "; ")+"."
	}
	return found
}
