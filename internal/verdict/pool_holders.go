package verdict

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

func poolAdvice(setting string) string {
	larger := "Make the pool larger"
	if setting != "" {
		larger = "Raise " + setting
	}
	return larger + ", if what is behind it can take more, or give each place back sooner: " +
		"hold it only for the work that needs it."
}

// behindPools proposes what tasks wait for each known pool, and blames who had its places meanwhile.
// All tasks that share a pool queue behind the same holders, so they make one candidate.
func (f *facts) behindPools() (found []candidate) {
	bySetting := map[string][]*account{}
	for _, a := range f.accounts {
		for _, p := range a.queued {
			if setting := p.Waiter.PoolSetting(); p.BehindPool && !slices.Contains(bySetting[setting], a) {
				bySetting[setting] = append(bySetting[setting], a)
			}
		}
	}
	delete(bySetting, "")
	for _, setting := range slices.Sorted(maps.Keys(bySetting)) {
		found = append(found, f.behindPool(setting, bySetting[setting])...)
	}
	return found
}

func (f *facts) behindPool(setting string, accounts []*account) (found []candidate) {
	behind := func(a *account) parts {
		return a.queued.where(func(p *part) bool { return p.BehindPool && p.Waiter.PoolSetting() == setting })
	}
	var all parts
	for _, a := range accounts {
		if waits := behind(a); !a.isTail {
			all = append(all, waits.scaledTo(waits.total()*time.Duration(a.count()))...)
		}
	}
	if len(all) == 0 {
		return nil
	}
	at := f.poolHolder(setting, all)
	for _, a := range accounts {
		c := a.propose(f, behind(a), at)
		c.Summary = a.spends(c.Cost) + " waiting for a place in a pool"
		if size := f.PoolSizes[setting]; size > 0 {
			c.Summary += " that seems to have " + units.Plural(size, "place")
			c.Evidence["pool_size"] = float64(size)
		}
		c.Summary += fmt.Sprintf(". Meanwhile %s held it for %s of the time%s.", name(at.Culprit),
			units.Percent(shareUnder(all.weighted(), at)), f.mostly(all.under(at.Culprit.Func), at))
		c.Advice = poolAdvice(setting)
		found = append(found, *c)
	}
	return found
}

// poolHolder names the function that gives a place back, and not whatever that calls while it has it.
func (f *facts) poolHolder(setting string, work parts) Places {
	releases := map[string]bool{}
	for _, h := range f.Handoffs {
		if h.Waiter.PoolSetting() == setting {
			for _, frame := range f.framesOf(h.Waker.WithinHandler(), stack.Own) {
				releases[frame.Func] = true
			}
		}
	}
	stacks := work.weighted()
	for i, weighted := range stacks {
		s := f.withoutHooks(weighted.Stack)
		if at := slices.IndexFunc(s, func(frame stack.Frame) bool { return releases[frame.Func] }); at >= 0 {
			stacks[i].Stack = s[at:]
		}
	}
	return Places{Culprit: f.locate(stacks).Culprit}
}
