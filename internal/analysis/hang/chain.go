package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/stack"
)

// Chain is the goroutines that hold others up for good, and those others.
type Chain struct {
	// Waits begins with the cause: a cycle, or the one holder at which all ends. Then come those that only queue.
	Waits []Wait
	// Causes is how many of them are the cause, and 0 if nobody seems to hold what the first waits for.
	Causes int
	// Stuck says that the waits have lasted. Otherwise only their shape shows the hang.
	Stuck bool
	// MayMove says that the holder is at work or waits for something outside, or is unknown.
	MayMove bool
	// Suspect is where a goroutine waits that may be an unknown holder, or may be idle.
	Suspect stack.Place
}

// Wait is goroutines that wait at one place. docs/reference/json.md documents its fields.
type Wait struct {
	stack.Place
	Count       int64         `json:"count"`
	IDs         []uint64      `json:"ids,omitempty"`
	State       string        `json:"state,omitempty"`
	LongestWait time.Duration `json:"longest_wait_ns,omitempty"`
	// For names the lock or pool, and Behind is the index of those who could end the wait, if they are known.
	For    string `json:"for,omitempty"`
	Behind *int   `json:"behind,omitempty"`
	// Holds names what others wait for, HeldIn is the function that seems to have it, and InferredFrom says why.
	Holds        string      `json:"holds,omitempty"`
	HeldIn       stack.Place `json:"held_in,omitzero"`
	InferredFrom Evidence    `json:"inferred_from,omitempty"`

	// Stack begins at HeldIn, if there is one.
	Stack stack.Stack `json:"-"`
	// Caller is the outermost method of that object, if that is another: it may be the one that locked.
	Caller stack.Place `json:"-"`
	// IsPool says that what they hold is a pool, or else what they wait for.
	IsPool bool `json:"-"`
	// MayBeSeveral says that nothing tells the lock from others of its type.
	MayBeSeveral bool `json:"-"`
}

// These bound the search. A hang that matters is among the longest queues, or holds one of those up.
const mostResources, mostClaims = 32, 1 << 19

// FindChain returns the hang at a lock or pool that holds up the most goroutines, or nil.
// The source sharpens who the holders are, and does not decide whether there is a hang.
func FindChain(m Snapshot, code *source.Finder) *Chain {
	plain := find(m, func(stack.Frame) *source.Function { return nil })
	if plain == nil {
		return nil
	}
	isAtHand := func(w Wait) bool { return code.Find(stack.Frame{Func: w.Func, File: w.File, Line: w.Line}) != nil }
	if !slices.ContainsFunc(plain.Waits[:min(len(plain.Waits), mostResources)], isAtHand) {
		return plain
	}
	known := map[stack.Frame]*source.Function{}
	sharper := find(m, func(frame stack.Frame) *source.Function {
		if _, ok := known[frame]; !ok {
			known[frame] = code.Find(frame)
		}
		return known[frame]
	})
	if sharper == nil {
		return plain
	}
	sharper.Stuck, sharper.MayMove = plain.Stuck, plain.MayMove
	return sharper
}

// root is where following the holders ends: at a cycle of resources, or at one.
type root struct {
	resources []*resource
	// behind are all whose holders lead here, and count is their waiters.
	behind []*resource
	count  int64
}

func find(m Snapshot, code func(stack.Frame) *source.Function) *Chain {
	f := &finder{Snapshot: m, groups: m.groups(), source: code}
	f.findWatchers()
	resources := resourcesOf(f.groups)
	slices.SortStableFunc(resources, func(a, b *resource) int {
		return cmp.Compare(oneIf(b.progress == Stuck), oneIf(a.progress == Stuck))
	})
	roots := map[*resource]*root{}
	var found []*root
	for _, r := range resources[:min(mostResources, len(resources))] {
		found = uniq.Append(found, f.follow(r, roots))
		if f.claims > mostClaims/4 {
			break
		}
	}
	found = slices.DeleteFunc(found, func(end *root) bool { return !f.hangs(end) })
	if len(found) == 0 {
		return nil
	}
	return f.chainOf(slices.MaxFunc(found, func(a, b *root) int {
		return cmp.Or(cmp.Compare(oneIf(a.isCycle()), oneIf(b.isCycle())), cmp.Compare(a.count, b.count))
	}))
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (f *finder) follow(r *resource, roots map[*resource]*root) *root {
	var path []*resource
	for r != nil && roots[r] == nil && !slices.Contains(path, r) && len(path) < mostResources {
		path = append(path, r)
		holder := f.holding(r).claim
		r = nil
		if holder != nil && (f.claims < mostClaims || len(path) == 1 || slices.Contains(path, holder.awaits)) {
			r = holder.awaits
		}
	}
	end := roots[r]
	if start := slices.Index(path, r); start >= 0 {
		end = &root{resources: path[start:]}
	} else if end == nil {
		end = &root{resources: path[len(path)-1:]}
	}
	for _, passed := range path {
		roots[passed], end.behind, end.count = end, append(end.behind, passed), end.count+passed.count
	}
	return end
}

func (end *root) isCycle() bool {
	last := end.resources[len(end.resources)-1].holding
	return last.claim != nil && last.awaits == end.resources[0]
}

func (end *root) any(test func(*resource) bool) bool { return slices.ContainsFunc(end.resources, test) }

func (end *root) isStuck() bool {
	return end.any(func(r *resource) bool { return r.progress == Stuck })
}

// longQueue is no longer one for a receiver that is merely slow, or for a lock that is merely busy.
const longQueue = 30

func (f *finder) hangs(end *root) bool {
	first, h := end.resources[0], end.resources[0].holding
	mayMove := end.any(func(r *resource) bool { return r.holding.mayMove })
	isConnections := first.waiters[0].Stack.Meaning().Has(stack.SQL | stack.Redis)
	// A traceback shows a goroutine that has just been handed the lock as runnable. A profile does not.
	least := convincing - oneIf(f.HasTracebacks())
	switch {
	case first.pool != "" && (mayMove || !isConnections && !end.isCycle()):
		return false // long jobs may fill a pool for long
	case end.isStuck():
		return true
	case mayMove || end.any(func(r *resource) bool {
		return !r.progress.mayBeStuck() || r.holding.claim == nil || r.holding.score < least
	}):
		return false
	case len(end.resources) > 1 || h.evidence == ByCreator && end.isCycle():
		return true
	case h.mayBeLooping || f.mayBeUnseen(first) || f.mayBeJustWoken(first):
		return false
	case first.pool != "":
		return f.watchers > 0 && end.isCycle()
	case end.isCycle() || len(first.releasers(h.claim)) > 0:
		return true
	}
	isLong := first.count >= longQueue && !f.HasTracebacks() // which would have shown the minutes
	mayYetReceive := f.anyDoes(runs) || f.anyDoes(sleeps) || f.anyDoes(awaitsPeer)
	return h.activity == sends && (isLong || !mayYetReceive)
}

// mayBeUnseen reports whether a goroutine at work may have the lock, although its stack does not show that.
// A lock that only methods wait for is held by one, unless a profile hides that it has just been handed on.
func (f *finder) mayBeUnseen(r *resource) bool {
	inFunction := func(w *goroutine) bool { return !isType(w.types[w.site]) }
	return f.anyDoes(runs) && (r.pool != "" || !f.HasTracebacks() || slices.ContainsFunc(r.waiters, inFunction))
}

// mayBeJustWoken reports whether a busy RWMutex would look the same. A profile shows the readers that a writer has
// just let in as still waiting, so any method that calls a locking one seems to hold the lock already.
func (f *finder) mayBeJustWoken(r *resource) bool {
	h := r.holding
	if !r.isRW || h.awaits != r || f.HasTracebacks() || r.longestWait() > 0 {
		return false
	}
	// That lasts microseconds, so it takes goroutines that do little but lock. Requests do more.
	isRequest := func(w *goroutine) bool { return len(w.Stack.WithinHandler()) < len(w.Stack) }
	if r.count >= longQueue && slices.ContainsFunc(r.waiters, isRequest) {
		return false
	}
	// One that goes on to write has, as a rule, given up its read lock first.
	return h.evidence != ByFunction || !h.Stack.Has("sync.(*RWMutex).RLock")
}

func (f *finder) anyDoes(a activity) bool {
	return slices.ContainsFunc(f.groups, func(g *group) bool {
		// Whoever asks for a dump stops the others.
		isDumping := g.Stack.Calls("runtime/pprof.") || g.State == "running" && f.Cause == "" && g.Each[0].ID != 0
		return g.activity == a && g.Stack.InModule() && !g.Stack.IsRecorders() && !isDumping
	})
}

// releasers returns those in the queue that its holder probably waits for:
// goroutines that it started, or else that run for the same object.
func (r *resource) releasers(holder *claim) []*goroutine {
	if holder.activity != sends && holder.activity != joins && holder.activity != receives {
		return nil
	}
	owner := holder.types[holder.frame]
	runsForOwner := func(w *goroutine) bool {
		return isType(owner) && (w.types[max(0, w.Stack.Entry())] == owner || typeOf(w.CreatedBy.Func) == owner)
	}
	for _, isRelated := range []func(*goroutine) bool{
		func(w *goroutine) bool { return w.Parent != 0 && w.Parent == holder.ID && holder.ID != 1 },
		func(w *goroutine) bool { return runsForOwner(w) && w.site < w.entry }, // a loop, and no single call
		runsForOwner,
	} {
		if first := slices.IndexFunc(r.waiters, isRelated); first >= 0 {
			return slices.DeleteFunc(slices.Clone(r.waiters), func(w *goroutine) bool {
				return w.group != r.waiters[first].group
			})
		}
	}
	return nil
}

// chainer lists each goroutine once.
type chainer struct {
	*Chain
	names    map[*resource]string
	listed   map[*goroutine]bool
	awaited  []*resource // by each of the waits
	holderOf map[*resource]int
}

func (f *finder) chainOf(end *root) *Chain {
	c := &chainer{
		Chain: &Chain{Stuck: end.isStuck()}, names: namesOf(end.behind),
		listed: map[*goroutine]bool{}, holderOf: map[*resource]int{},
	}
	first := end.resources[0]
	for _, r := range end.resources {
		c.addHolder(r)
	}
	holder := first.holding.claim
	c.MayMove = holder == nil || holder.activity <= awaitsCond
	if holder != nil {
		if releasers := first.releasers(holder); len(releasers) > 0 {
			c.add(releasers)
			c.Waits[0].Behind = new(1)
		}
	}
	if suspect := first.holding.suspect; holder == nil && suspect != nil {
		c.Suspect = suspect.Stack[suspect.frame].Place()
	}
	c.Causes = len(c.Waits)
	for _, r := range end.behind {
		c.addHolder(r)
	}
	for _, r := range slices.Concat(end.resources, end.behind) {
		c.addQueue(r)
	}
	for i, r := range c.awaited {
		if holder, ok := c.holderOf[r]; ok {
			c.Waits[i].Behind = &holder
		}
	}
	return c.Chain
}

func namesOf(resources []*resource) map[*resource]string {
	names, uses := map[*resource]string{}, map[string]int{}
	for _, r := range resources {
		names[r] = r.name()
		uses[names[r]]++
	}
	for r, name := range names {
		if uses[name] > 1 && r.address != 0 {
			name, _, _ = strings.Cut(name, " taken at ")
			names[r] = fmt.Sprintf("%s at %#x", name, r.address)
		}
	}
	return names
}

func (c *chainer) addHolder(r *resource) {
	h := r.holding
	if h.claim == nil || c.listed[h.goroutine] {
		return
	}
	c.holderOf[r] = len(c.Waits)
	w := c.add(h.alike)
	w.Holds, w.HeldIn, w.InferredFrom, w.Stack = c.names[r], h.Stack[h.frame].Place(), h.evidence, h.Stack[h.frame:]
	w.IsPool, w.MayBeSeveral = r.pool != "", r.address == 0 && (h.evidence == ByType || h.frame == h.site)
	if h.evidence == ByAddress || h.evidence == ByType {
		for i := h.frame + 1; i < len(h.Stack); i++ {
			if h.types[i] == h.types[h.frame] && !stack.IsWrapper(h.Stack[i].Func) {
				w.Caller = h.Stack[i].Place()
			}
		}
	}
}

func (c *chainer) addQueue(r *resource) {
	var order []*group
	alike := map[*group][]*goroutine{}
	for _, w := range r.waiters {
		if c.listed[w] {
			continue
		}
		if alike[w.group] == nil {
			order = append(order, w.group)
		}
		alike[w.group] = append(alike[w.group], w)
	}
	for _, g := range order {
		c.add(alike[g])
	}
}

func (c *chainer) add(alike []*goroutine) *Wait {
	const mostIDs = 5
	first := alike[0]
	w := Wait{
		Place: stack.Modules{}.Place(first.Stack), State: first.State, For: c.names[first.awaits], Stack: first.Stack,
		IsPool: first.activity == awaitsPool, MayBeSeveral: first.activity == awaitsLock && first.awaits.address == 0,
	}
	for _, g := range alike {
		w.Count, w.LongestWait, c.listed[g] = w.Count+g.count, max(w.LongestWait, g.Wait), true
		if g.ID != 0 && len(w.IDs) < mostIDs {
			w.IDs = append(w.IDs, g.ID)
		}
	}
	c.Waits, c.awaited = append(c.Waits, w), append(c.awaited, first.awaits)
	return &c.Waits[len(c.Waits)-1]
}
