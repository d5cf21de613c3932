package hang

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/stack"
)

// Evidence is why a goroutine is taken to hold something.
type Evidence string

// The kinds of evidence, the strongest first.
const (
	BySource   Evidence = "source"        // the function takes it before that line, and does not give it back
	ByCreator  Evidence = "creator"       // it started the goroutine that watches over a transaction or rows
	ByFunction Evidence = "same function" // it is past the line at which others wait
	ByAddress  Evidence = "address"       // it is in a method of the object that has the lock
	ByType     Evidence = "receiver type" // it is in a method of that type
	ByShape    Evidence = "shape"         // it is in that package, or is as many as there are transactions
)

// claim is that one frame of a goroutine holds a resource.
type claim struct {
	*goroutine
	frame    int
	evidence Evidence
	score    int
}

// What speaks for a claim, and against it. Only their order and their sums matter.
const (
	// plausible is the least score of a holder, and convincing that of one without wait times to back it.
	plausible, convincing = 1, 3

	forBlocking   = 6 // it waits for a lock or a pool, to send, or for a WaitGroup
	forRelocking  = 4 // it waits for that same lock, as every method does whose helper locks
	forOtherWaits = 3

	forSource, forCreator, forFunction, forTiming, forAddress = 16, 12, 8, 2, 1

	againstBySource = 8
	againstLoop     = 6 // it idles in the function that the goroutine runs
	againstCrowd    = 6 // others are at that line too, and only one can hold a Mutex
	againstTiming   = 5
	againstShape    = 4
	againstSlightly = 2
)

// holding is who seems to hold a resource.
type holding struct {
	*claim // nil if nobody does
	// alike are all the goroutines with a claim at that line, if several may hold it.
	alike []*goroutine
	// suspect is the best of those that wait in a method of its type, and may just as well be idle.
	suspect *claim
	// mayMove says that a goroutine which may hold it is not blocked for good, and mayBeLooping counts idle loops too.
	mayMove, mayBeLooping bool
}

// finder looks for holders.
type finder struct {
	Snapshot
	groups []*group
	// watchers are the goroutines that database/sql starts for a transaction or rows.
	watchers  int64
	watchedBy map[uint64]bool
	source    func(stack.Frame) *source.Function
	claims    int // so far
}

func (f *finder) holding(r *resource) *holding {
	if r.holding != nil {
		return r.holding
	}
	r.noteTaken(f.Taken)
	find := f.lockClaims
	if r.pool != "" {
		find = f.poolClaims
	}
	claims, h := find(r), new(holding)
	f.claims += len(claims)
	for _, c := range claims {
		moves := c.activity.isBusy() || c.activity == receives
		isHandingOn := c.activity == runs && c.frame == c.site && c.Stack.WaitsForLock()
		h.mayMove = h.mayMove || moves && c.score >= plausible || isHandingOn && c.evidence != ByShape
		h.mayBeLooping = h.mayBeLooping || c.activity.isBusy() && c.evidence != ByShape
		if c.score >= plausible &&
			(h.claim == nil || cmp.Or(cmp.Compare(c.score, h.score), cmp.Compare(c.Wait, h.Wait)) > 0) {
			h.claim = c
		}
		if c.activity == receives && c.evidence != ByShape && c.score >= forOtherWaits-againstLoop &&
			(h.suspect == nil || c.score > h.suspect.score) {
			h.suspect = c
		}
	}
	r.holding = h
	if h.claim != nil {
		h.alike = f.alike(r, h.claim)
	}
	return h
}

// alike returns the holder, and if several can hold the resource, the others with its stack and its wait.
func (f *finder) alike(r *resource, holder *claim) []*goroutine {
	all := []*goroutine{holder.goroutine}
	if r.pool == "" && !r.isRW {
		return all
	}
	for _, g := range f.groups {
		if !slices.Equal(g.lines, holder.lines) {
			continue
		}
		for _, one := range g.members {
			isSameObject := r.pool != "" || one.receiver(holder.frame) == holder.receiver(holder.frame)
			if one != holder.goroutine && one.awaits == holder.awaits && isSameObject &&
				f.watchedBy[one.ID] == f.watchedBy[holder.ID] {
				all = append(all, one)
			}
		}
	}
	return all
}

func (f *finder) lockClaims(r *resource) (claims []*claim) {
	const few = 16
	f.findObjects(r)
	type crowd struct {
		line   unique.Handle[stack.Frame]
		awaits *resource
	}
	crowds := map[crowd]int64{}
	for _, g := range f.groups {
		for i := g.site; i < len(g.Stack); i++ {
			evidence := r.evidenceIn(g, i)
			object := r.owners[g.types[i]]
			for n, one := range g.members {
				// Of a crowd, a few stand for the rest, unless an address picks one out.
				if n >= few && one.receiver(i) == 0 {
					continue
				}
				if c := r.claimOf(one, i, evidence, object); c != nil {
					claims = append(claims, c)
					crowds[crowd{g.lines[i], one.awaits}] += one.count
				}
			}
		}
	}
	for _, c := range claims {
		// That a goroutine waits in the same package says nothing, unless a call sends or it wants another lock.
		isTelling := c.activity == sends && c.frame < c.entry || c.activity == awaitsLock && c.awaits != r
		if c.evidence == ByShape && !isTelling {
			continue
		}
		c.score += weighActivity(r, c) + f.weighTiming(r, c)
		if c.activity != runs { // those who have just unlocked may be many
			c.score += r.weighCrowd(crowds[crowd{c.lines[c.frame], c.awaits}])
		}
	}
	f.weighSource(r, claims)
	return claims
}

// findObjects takes the nearest receiver below a lock for its object, where no waiter has shown that.
func (f *finder) findObjects(r *resource) {
	for owner, object := range r.owners {
		if object != 0 || r.address == 0 {
			continue
		}
		for _, g := range f.groups {
			for i := range g.types {
				if g.types[i] != owner {
					continue
				}
				for _, one := range g.members {
					if liesIn(r.address, one.receiver(i)) {
						r.owners[owner] = max(r.owners[owner], one.receiver(i))
					}
				}
			}
		}
	}
}

func (r *resource) isPast(f stack.Frame) bool {
	line, ok := r.takenAt[f.Func]
	return ok && f.Line > line
}

// evidenceIn returns what ties a frame to a lock, apart from addresses, or "".
func (r *resource) evidenceIn(g *group, frame int) Evidence {
	_, isOwner := r.owners[g.types[frame]]
	_, isInPackage := r.owners[stack.Package(g.Stack[frame].Func)]
	switch {
	case !isOwner && isInPackage:
		return ByShape
	case !isOwner:
		return ""
	case r.isPast(g.Stack[frame]):
		return ByFunction
	case isType(g.types[frame]):
		return ByType
	}
	return ByShape
}

func (r *resource) claimOf(g *goroutine, frame int, evidence Evidence, object uint64) *claim {
	// Without addresses, what is past a line that locks and waits again may be waiting for another lock.
	mayBeAnother := evidence == ByFunction && r.address == 0 && r.progress == Stuck
	switch receiver := g.receiver(frame); {
	case g.awaits == r && frame == g.site && !mayBeAnother, receiver != 0 && object != 0 && receiver != object:
		return nil
	case evidence == ByFunction:
		return &claim{g, frame, evidence, forFunction}
	case receiver != 0 && (receiver == object || receiver == r.address):
		return &claim{g, frame, ByAddress, forAddress}
	case evidence != "":
		return &claim{g, frame, evidence, 0}
	}
	return nil
}

func weighActivity(r *resource, c *claim) int {
	isLoop := c.frame >= c.entry && c.evidence != ByFunction
	// Every waiter is in the function that takes its lock, which says little about a second one.
	isWeak := c.evidence == ByShape || c.activity == awaitsLock && c.frame == c.site
	switch {
	case c.activity == awaitsClient, c.activity == awaitsCond && c.frame == c.site: // Wait has unlocked
		return -forFunction
	case c.activity < sends && isLoop && c.isCalled && c.frame == c.entry && r.progress == Stuck:
		return forOtherWaits - againstSlightly
	case c.activity < sends && isLoop:
		return forOtherWaits - againstLoop
	case c.activity < sends:
		return forOtherWaits
	}
	score := forBlocking
	if c.awaits == r {
		score = forRelocking
	}
	if isWeak {
		return score - againstShape
	} else if isLoop {
		return score - againstSlightly
	}
	return score
}

// weighTiming expects a holder to have stopped about when the queue began.
func (f *finder) weighTiming(r *resource, c *claim) int {
	longest := r.longestWait()
	slack := max(f.Precision, longest/8)
	switch {
	case longest == 0 || c.activity == runs:
		return 0
	case c.Wait < longest-slack:
		return -againstTiming
	case c.Wait > 2*longest+slack:
		return -againstSlightly
	case c.awaits != r && c.Wait > 0 && c.Wait <= longest+slack:
		return forTiming
	}
	return 0
}

func (r *resource) weighCrowd(count int64) int {
	switch {
	case count == 1:
		return 0
	case r.isRW || r.address == 0 && count == 2: // readers, or the locks of two objects
		return -1
	}
	return -againstCrowd
}

func (f *finder) weighSource(r *resource, claims []*claim) {
	var awaited string
	if first := r.waiters[0]; r.pool == "" {
		if code := f.source(first.Stack[first.site]); code != nil {
			awaited = code.Locking
		}
	}
	field := func(lock string) string { return lock[strings.LastIndexByte(lock, '.')+1:] }
	for _, c := range claims {
		code := f.source(c.Stack[c.frame])
		if code == nil {
			continue
		}
		// A lock that is embedded has no name but the receiver's.
		isAwaited := func(lock string) bool {
			return field(lock) == field(awaited) || !strings.Contains(awaited, ".") && c.evidence != ByShape
		}
		if r.pool == "" && slices.ContainsFunc(code.Locked, isAwaited) || r.pool != "" && code.HoldsConnection {
			c.evidence, c.score = BySource, max(0, c.score)+forSource
		} else if c.evidence != ByCreator {
			c.score -= againstBySource
		}
	}
}

func (f *finder) poolClaims(r *resource) (claims []*claim) {
	const feeds = "golang.org/x/sync/errgroup.(*Group).Go.func1"
	kind := r.waiters[0].Stack.Meaning() & (stack.SQL | stack.Redis)
	for _, g := range f.groups {
		caller := callerOfPool(g.Stack)
		// The function that asks for a second place seldom has the first.
		outer := min(caller+1, max(caller, g.entry))
		past := slices.IndexFunc(g.Stack, r.isPast)
		usesPool := g.activity.isBusy() && g.Stack.Meaning().Has(kind)
		isFed := g.Stack.Has(feeds) && r.waiters[0].Stack.FeedsErrgroup()
		for _, one := range g.members {
			c := &claim{goroutine: one, frame: cmp.Or(past+1, outer+1) - 1, evidence: ByShape}
			switch {
			case f.watchedBy[one.ID] && kind == stack.SQL:
				c.evidence, c.score = ByCreator, forCreator
			case usesPool:
				c.score = plausible
			case isFed:
				c.frame, c.evidence, c.score = caller, ByCreator, forCreator
			case past >= 0 && (one.awaits == r || g.activity.isBusy()):
				c.evidence, c.score = ByFunction, forFunction
			case one.awaits != r:
				continue
			case isType(g.types[caller]) && outer > caller && g.types[outer] == g.types[caller]:
				c.evidence, c.score = ByType, plausible
			}
			if len(f.watchedBy) == 0 && g.Count == f.watchers && one.awaits == r {
				c.score += convincing
			}
			claims = append(claims, c)
			// The source may show that another frame has it.
			for i := caller; i < len(g.Stack) && f.source(g.Stack[i]) != nil; i++ {
				claims = append(claims, &claim{goroutine: one, frame: i, evidence: ByShape, score: min(0, c.score)})
			}
		}
	}
	f.weighSource(r, claims)
	return claims
}

func (f *finder) findWatchers() {
	f.watchedBy = map[uint64]bool{}
	for _, g := range f.groups {
		if !g.Stack.Calls("database/sql.(*Tx).awaitDone", "database/sql.(*Rows).awaitDone") {
			continue
		}
		f.watchers += g.Count
		for _, one := range g.members {
			if one.Parent != 0 {
				f.watchedBy[one.Parent] = true
			}
		}
	}
}
