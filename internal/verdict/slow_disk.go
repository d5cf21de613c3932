package verdict

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// SlowDisk is waits for a disk.
const SlowDisk ID = "slow-disk"

// slowDisk proposes the waits for a disk: syncs, and the use of files that is slow again and again.
func slowDisk(f *facts, a *account) (found []candidate) {
	waits := a.parts.where(func(p *part) bool {
		if f.Trace == nil || !p.Reason.InSyscall() {
			return p.Reason.InSyscall() && p.meaning.Has(stack.SyncsDisk) // a CPU profile has a part of a sync's time
		}
		calls := f.syscallsAt(p)
		return p.meaning.Has(stack.SyncsDisk) ||
			p.meaning.Has(stack.UsesFile) && calls.Count >= often && calls.Mean() > quickSyscall &&
				f.waitsInKernel(p.Stack, calls)
	})
	for _, s := range f.byPlace(waits) {
		calls := s.parts.tally()
		what, advice := "reads and writes", "Read and write less, in larger pieces, or use a faster disk."
		if s.parts.shareOf(stack.SyncsDisk) > most {
			what = "syncs"
			advice = "Each sync waits until the disk has the data, so no buffer helps. " +
				"Sync once for many changes: put them in one transaction or batch, or sync on a timer."
		}
		all, cost := a.withOverhead(f, s.parts, calls.Total, stack.Own)
		c := a.propose(f, all, s.Places)
		c.Cost = cost
		c.Summary = fmt.Sprintf("%s waiting for the disk in %s", a.spends(calls.Total), where(s.Places))
		c.Advice, c.Command = advice, f.peek("cpu", s.Places)
		if f.Trace == nil {
			c.Summary += ", and more that a CPU profile cannot show."
		} else {
			mean := f.syscallsAt(s.parts.heaviest()).Mean()
			c.Evidence["mean_ns"] = float64(mean)
			if a.isTail { // it may be one slow call as well as many
				c.Summary += fmt.Sprintf(", whose %s take %s on average.", what, units.Duration(mean))
			} else {
				count := int64(ratio(calls.Total, mean))
				c.Summary += fmt.Sprintf(": about %s %s of %s each.", units.Count(count), what, units.Duration(mean))
				c.Evidence["calls"] = float64(count)
			}
			c.Command = f.command("profile", "-type", "syscall")
		}
		if ratio(calls.Total, cost) < nearlyAll {
			c.Summary += fmt.Sprintf(" Fewer %s would also spare some of the work around them.", what)
		}
		found = append(found, *c)
	}
	return found
}

// waitsInKernel reports whether CPU samples show that system calls were mostly off the CPU, and so not just copying.
func (f *facts) waitsInKernel(s stack.Stack, calls tally.Tally) bool {
	if f.Trace.CPU == nil && f.Manifest.Rates.CPUHz == 0 {
		return false
	}
	period := tally.SamplePeriod(max(0, f.Manifest.Rates.CPUHz))
	var samples int64
	for _, sampled := range f.Sampled {
		if sampled.Stack.InKernel() && sampled.Stack.Place() == s.Place() {
			samples += sampled.Weight
		}
	}
	onCPU := ratio(time.Duration(samples)*period, calls.Total)
	return onCPU < worthShowing // a busy machine leaves even copying few samples
}
