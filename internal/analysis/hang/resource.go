package hang

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/stack"
)

// resource is a lock or a pool that goroutines wait for.
type resource struct {
	identity
	// owners are the types, or packages, whose code takes it, each with its object's address if that is known.
	owners map[string]uint64
	// takenAt has the first line at which each function is known to take it.
	takenAt map[string]int64

	waiters  []*goroutine // the longest wait first
	count    int64
	progress Progress

	holding *holding // once it has been looked for
}

// identity tells resources apart. Without an address, all of one owner count as one.
type identity struct {
	address uint64
	owner   string
	isRW    bool
	pool    string // its setting
}

func (r *resource) longestWait() time.Duration { return r.waiters[0].Wait }

// largestObject bounds how far into its object a lock is taken to lie.
const largestObject = 4096

// resourcesOf gives each waiter its resource, and returns those, the most awaited first.
func resourcesOf(groups []*group) (all []*resource) {
	var waiters []*goroutine
	someAddress := map[identity]uint64{}
	for _, g := range groups {
		if g.activity == awaitsLock || g.activity == awaitsPool {
			g.kind, waiters = g.kindAwaited(), append(waiters, g.members...)
		}
	}
	for _, w := range waiters {
		someAddress[w.kind] = cmp.Or(someAddress[w.kind], w.addressAwaited())
	}
	byIdentity := map[identity]*resource{}
	for _, w := range waiters {
		id := w.kind
		id.address = cmp.Or(w.addressAwaited(), someAddress[id])
		if id.address != 0 {
			id.owner = ""
		}
		if byIdentity[id] == nil {
			byIdentity[id] = &resource{identity: id, owners: map[string]uint64{}, takenAt: map[string]int64{}}
			all = append(all, byIdentity[id])
		}
		byIdentity[id].add(w)
	}
	for _, r := range all {
		slices.SortStableFunc(r.waiters, func(a, b *goroutine) int { return cmp.Compare(b.Wait, a.Wait) })
	}
	slices.SortStableFunc(all, func(a, b *resource) int { return cmp.Compare(b.count, a.count) })
	return all
}

// kindAwaited is the identity of what the group waits for, without an address.
func (g *group) kindAwaited() identity {
	if g.activity == awaitsPool {
		return identity{pool: g.Stack[g.site:].PoolSetting()}
	}
	return identity{owner: g.types[g.site], isRW: slices.Contains(g.types[:g.site], "sync.(*RWMutex)")}
}

// addressAwaited returns that of a Mutex or a pool. An RWMutex goes by its object, since its readers do not show it.
func (g *goroutine) addressAwaited() uint64 {
	if g.activity == awaitsPool || g.kind.isRW {
		return g.object()
	}
	for i := range g.site {
		if address := g.receiver(i); address != 0 {
			if !isType(g.types[i]) {
				address -= 4 // the semaphore follows the state
			}
			return address
		}
	}
	return 0
}

// object returns the receiver of the method that waits. Without a Mutex's address to find
// that by, those of the callers of its type have to do, although they may be other objects.
func (g *goroutine) object() uint64 {
	isMutex := g.activity == awaitsLock && !g.kind.isRW
	for i := g.site; i < len(g.Stack) && g.types[i] == g.types[g.site]; i++ {
		if g.receiver(i) != 0 || isMutex {
			return g.receiver(i)
		}
	}
	return 0
}

func liesIn(address, object uint64) bool { return address-object < largestObject }

func (r *resource) add(w *goroutine) {
	w.awaits, r.waiters, r.count = r, append(r.waiters, w), r.count+w.count
	r.progress = max(r.progress, w.progress)
	if w.activity == awaitsPool {
		if len(r.waiters) == 1 || r.waiters[len(r.waiters)-2].group != w.group {
			r.noteCallers(w.Stack)
		}
		return
	}
	owner := w.types[w.site]
	r.owners[owner] = max(r.owners[owner], w.object())
	r.noteSite(w.Stack[w.site])
}

func (r *resource) noteSite(f stack.Frame) {
	r.takenAt[f.Func] = min(cmp.Or(r.takenAt[f.Func], f.Line), f.Line)
}

// noteCallers notes the function that asks a pool, and its caller, since the first is often a helper.
func (r *resource) noteCallers(s stack.Stack) {
	const callers = 2
	s = s[callerOfPool(s):]
	for _, f := range s[:min(callers, len(s))] {
		r.noteSite(f)
	}
}

// callerOfPool returns the index of the first frame that is of neither Go nor a dependency.
func callerOfPool(s stack.Stack) int {
	return max(0, cmp.Or(stack.Modules{}.OwnFrame(s)+1, s.Responsible()+1)-1)
}

// noteTaken adds what a trace has seen of where locks and connections are taken.
func (r *resource) noteTaken(taken []stack.Stack) {
	for _, s := range taken {
		switch site := siteOf(s); {
		case r.pool != "" && s.Meaning().Has(stack.SQL):
			r.noteCallers(s)
		case r.pool == "" && s.WaitsForLock():
			if _, ok := r.owners[typeOf(s[site].Func)]; ok {
				r.noteSite(s[site])
			}
		}
	}
}

// name is as in "the lock of store.Cache".
func (r *resource) name() string {
	first := r.waiters[0]
	if r.pool != "" {
		return "the pool (" + r.pool + ")"
	}
	for _, w := range r.waiters {
		if owner := w.types[w.site]; isType(owner) {
			return "the lock of " + strings.NewReplacer("(*", "", ")", "").Replace(stack.Short(owner))
		}
	}
	return "the lock taken at " + first.Stack[first.site].Place().FileLine()
}
