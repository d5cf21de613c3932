package lab

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// freeMemory is read once, so that a run does not fail half-way.
var freeMemory = sync.OnceValue(machine.This().FreeMemory)

// CheckGC refuses GC controls that cannot work, or under which the two sides could exhaust the machine.
func CheckGC(gc overhead.GCControl) error {
	// Two processes live at once, and a ballast lets each heap grow to twice its size.
	const assumedFree, share = 8 << 30, 5
	const tooLarge = "-%s %s could exhaust this machine's memory; the most is %s"
	switch most := cmp.Or(freeMemory(), assumedFree) / share; {
	case gc.Ballast > most:
		return fmt.Errorf(tooLarge, "ballast", units.Bytes(gc.Ballast), units.Bytes(most))
	case gc.MemoryCap > most:
		return fmt.Errorf(tooLarge, "gc-off", units.Bytes(gc.MemoryCap), units.Bytes(most))
	case gc.MemoryCap > 0 && gc.MemoryCap <= gc.Ballast:
		return errors.New("-gc-off must be larger than -ballast")
	}
	return nil
}
