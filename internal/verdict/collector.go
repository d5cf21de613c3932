package verdict

import (
	"cmp"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/procs"
)

func isCollecting(p *part) bool { return strings.Contains(p.State, "GC") }

func (f *facts) gcPauses() (paused time.Duration) {
	for _, pauses := range f.Trace.GC.Pauses {
		if isGCPause(pauses.Reason) {
			paused += pauses.Total
		}
	}
	return paused
}

// gcShare returns the GC's part of the processors' busy time.
func (f *facts) gcShare() float64 {
	gc, p := &f.Trace.GC, cmp.Or(f.Trace.Processors, new(procs.Processors))
	work := gc.Background + gc.Assist + gc.Sweep
	return min(1, ratio(work+f.gcPauses(), work+p.Program+p.Syscall))
}

// gcTime returns the elapsed time that collecting takes.
func (f *facts) gcTime() time.Duration {
	gc, p := &f.Trace.GC, cmp.Or(f.Trace.Processors, new(procs.Processors))
	work, program := gc.Background+gc.Assist+gc.Sweep, p.Program+p.Syscall
	// Workers only hold the program up as far as there is no core to spare for them.
	full := min(1, f.share(work+program)/f.cores)
	inTheWay := gc.Assist + gc.Sweep + scaled(gc.Background, full)
	parallel := max(1, f.share(program+inTheWay))
	// An assist that finds no work waits for the workers, and only the path tells how much that delays.
	onPath := f.elapsed.parts.where(isCollecting).total()
	paced := f.elapsed.parts.where(func(p *part) bool { return p.waitsForTimer() || p.Call }).total()
	return min(f.elapsed.time-paced, f.gcPauses()+max(scaled(inTheWay, 1/parallel), onPath))
}
