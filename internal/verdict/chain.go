package verdict

import (
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/base/units"
)

// explain words a chain, as in "A holds this and waits for that; B holds that and waits for this; 7 others queue".
func (f *facts) explain(chain *hang.Chain) *candidate {
	c, first := new(candidate), chain.Waits[0]
	c.Waits, c.Places, c.Advice = chain.Waits, f.locateOne(first.Stack), adviceOn(chain)
	var clauses, grounds []string
	var all, queued int64
	for i, w := range chain.Waits {
		all, c.queue = all+w.Count, append(c.queue, w.Place)
		if i >= chain.Causes {
			queued += w.Count
			continue
		}
		clauses = append(clauses, clause(w))
		if w.InferredFrom != "" {
			grounds = uniq.Append(grounds, groundsOf[w.InferredFrom])
		}
	}
	wait := forLong(longestOf(chain))
	switch {
	case chain.Causes == 0:
		otherwise := ""
		if all > 1 && (first.MayBeSeveral || first.IsPool) {
			otherwise = ", or those that wait hold each other up"
		}
		if chain.Suspect.Func != "" {
			otherwise += fmt.Sprintf(", unless %v has it, which waits on a channel", chain.Suspect)
		}
		if f.dumped.Cut {
			otherwise += "; but the holder may be among those that the dump lacks"
		}
		c.Summary = fmt.Sprintf("No goroutine is seen to hold %s, so it was probably never given back%s. "+
			"It stops %s%s, the first in %v.", first.For, otherwise, units.Plural(all, "goroutine"), wait, first.Place)
	case queued == 0:
		c.Summary = strings.Join(clauses, "; ") + wait + "."
	case queued == 1:
		c.Summary = strings.Join(clauses, "; ") + "; 1 other queues behind" + wait + "."
	default:
		c.Summary = fmt.Sprintf("%s; %s others queue behind%s.", strings.Join(clauses, "; "), units.Count(queued), wait)
	}
	if len(grounds) > 0 {
		c.Summary += " Who holds what is inferred from " + strings.Join(grounds, ", and from ") + "."
	}
	if !chain.Stuck {
		c.Severity = Medium
		c.Summary += " No long wait bears this out, and a busy lock can look so for a moment: " +
			"take a second dump to be sure."
	}
	c.Evidence = evidence{"goroutines": float64(all), "queued": float64(queued)}
	return c
}

var groundsOf = map[hang.Evidence]string{
	hang.BySource:   "the source",
	hang.ByCreator:  "who started which goroutine",
	hang.ByFunction: "where that function takes it",
	hang.ByAddress:  "the addresses of locks and receivers",
	hang.ByType:     "the receivers' types",
	hang.ByShape:    "the stacks' shapes alone",
}

func clause(w hang.Wait) string {
	at := fmt.Sprintf("%s (%s)", name(w.Place), w.FileLine())
	if w.Holds == "" {
		return fmt.Sprintf("the lock stops %s that could end that wait, in %s", units.Plural(w.Count, "goroutine"), at)
	}
	who := fmt.Sprintf("%s (%s)", name(w.HeldIn), w.HeldIn.FileLine())
	if w.Caller.Func != "" {
		who += fmt.Sprintf(", or its caller %s,", name(w.Caller))
	}
	if w.Count > 1 {
		who = fmt.Sprintf("In each of %s goroutines, %s", units.Count(w.Count), who)
	}
	holds, does := w.Holds, doing(w.State)
	if w.IsPool {
		holds = "a place in " + holds
	}
	switch {
	case w.For == w.Holds && w.IsPool:
		does = "waits for a second"
	case w.For == w.Holds && w.MayBeSeveral:
		does = "waits to take it again, or another of that type,"
	case w.For == w.Holds:
		does = "waits to take it again"
	case w.For != "":
		does = "waits for " + w.For
	}
	if w.Place != w.HeldIn {
		does += " in " + at
	}
	return fmt.Sprintf("%s holds %s and %s", who, holds, does)
}

func adviceOn(chain *hang.Chain) string {
	switch first := chain.Waits[0]; {
	case chain.Causes == 0 && first.IsPool:
		return "Close every Rows, and end every transaction, on each way out: defer does that. " +
			"If those that wait have a connection already, query through that."
	case chain.Causes == 0:
		return "Look for a return or a recovered panic between Lock and Unlock, and unlock with defer. " +
			"If those that wait hold a lock already, take locks in one order everywhere."
	case first.IsPool:
		return "Do not ask a pool for a second place while holding one: query through the transaction, " +
			"or read all rows and close them first. A larger pool only hangs later."
	case first.For == first.Holds:
		advice := "Go's locks are not reentrant"
		if first.State == "sync.RWMutex.RLock" {
			advice += ", not even for reading, since a waiting writer keeps new readers out"
		}
		advice += ". Call a variant of the inner function that expects the lock to be held."
		if first.MayBeSeveral {
			advice += " If they are two locks, take them in one order everywhere."
		}
		if first.InferredFrom != hang.BySource && first.InferredFrom != hang.ByFunction {
			advice += " If the outer one does not lock, look for a return without Unlock."
		}
		return advice
	case first.For != "":
		return "Take these locks in one order everywhere, or release the first before the call that takes the second."
	}
	return "Release the lock before that: copy what is needed, unlock, and then send, wait or work."
}
