package verdict

import (
	"cmp"
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// CPUHotspot is much computing at one place.
const CPUHotspot ID = "cpu-hotspot"

const computeLess = "Look for work that is done again, or that grows faster than the input, " +
	"such as a scan inside a loop: keep the result, or use an index."

// cpuHotspot proposes all the computing at a place. Nobody knows how much of it is needed, so that is an upper bound.
func cpuHotspot(f *facts, a *account) (found []candidate) {
	for _, unusual := range []bool{true, false} {
		running := a.parts.where(func(p *part) bool {
			return p.runs() && hasCaller(p.Stack) && f.isUnusualWork(p) == unusual
		})
		for _, s := range f.byPlace(running) {
			c := a.propose(f, s.parts, s.Places)
			if unusual { // a library that works on goroutines of its own also waits to be woken
				woken := a.parts.under(s.Culprit.Func).where(func(p *part) bool {
					return p.State == trace.Runnable.String() && f.isUnusualWork(p) && !p.BehindLock
				})
				c.Cost += woken.total()
			}
			if a.isOfRequest() {
				c.Cost = min(c.Cost, f.sampledIn(a, s.Culprit))
				if s.parts.shareOf(stack.SetUp) > most {
					c.noticeable = noticeableByShape
				}
			}
			known, advice := remedy(s.parts)
			doing := "computing"
			if ratio(s.parts.total(), c.Cost) < nearlyAll {
				doing = "computing or waiting for a processor"
			}
			c.Summary = fmt.Sprintf("%s %s in %s.%s", a.spends(c.Cost), doing, where(s.Places), known)
			c.Advice = cmp.Or(advice, computeLess)
			if s.parts.shareOf(stack.HashesPassword|stack.SQL) < goodPart { // no version of those does less
				c.Advice = adviceAt(s.Places, c.Advice)
			}
			c.unusual = unusual
			if a.of == nil && (f.Trace == nil || f.Trace.CPU != nil) {
				c.Command = f.peek("cpu", s.Places)
			}
			found = append(found, *c)
		}
	}
	return found
}

// sampledIn bounds what a request computes under a function. On a busy machine
// a goroutine seems to run while its thread waits, and only CPU samples tell.
func (f *facts) sampledIn(a *account, culprit stack.Place) time.Duration {
	if f.Trace.CPU == nil {
		return a.time
	}
	sampled := time.Duration(weight(under(f.Sampled, culprit.Func))) * tally.SamplePeriod(f.Manifest.Rates.CPUHz)
	if a.isTail {
		return sampled / time.Duration(max(1, a.of.Tail.SlowCount))
	}
	// Samples are a little short of the time, and miss the GC's work for it.
	return 2 * sampled / time.Duration(a.count())
}

// isUnusualWork reports whether a part is a dependency's or set-up, as opposed to the user's own work and Go's for it.
func (f *facts) isUnusualWork(p *part) bool {
	return p.meaning.Has(stack.SetUp) || f.inDependency(p.Stack)
}

func seesComputing(f *facts) bool { return withTrace(f) || f.Digest.Whole.CPU != nil }
