package lab

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// checkMemory refuses GC controls under which the two sides could exhaust the machine.
func checkMemory(gc overhead.GCControl, available func() int64) error {
	if gc.MemoryCap == 0 && gc.Ballast == 0 {
		return nil
	}
	if gc.MemoryCap > 0 && gc.Ballast >= gc.MemoryCap {
		return errors.New("the ballast fills the memory cap, so the GC would never rest: raise the cap")
	}
	// A ballast takes no memory itself, but lets as much garbage pile up.
	what, need := "ballast", gc.Ballast
	if gc.MemoryCap > 0 {
		what, need = "memory cap", gc.MemoryCap
	}
	// Two processes are alive at once, and a third is left for the rest of the machine.
	if most := available() / 3; need > most {
		return fmt.Errorf("a %s of %s on both sides could exhaust this machine's memory: choose %s or less",
			what, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(most)))
	}
	return nil
}

// availableMemory is how many bytes new processes can take without harm.
func availableMemory() int64 {
	const assumed = 1 << 30 // where the system does not say
	if runtime.GOOS != "linux" {
		name := "hw.physmem"
		if runtime.GOOS == "darwin" {
			name = "hw.memsize"
		}
		out, _ := exec.Command("sysctl", "-n", name).Output()
		if total, ok := number(string(out)); ok {
			return total / 2
		}
		return assumed
	}
	return cmp.Or(machine.This().FreeMemory(), assumed)
}

// number parses a text's first word.
func number(text string) (int64, bool) {
	words := strings.Fields(text)
	if len(words) == 0 {
		return 0, false
	}
	n, err := strconv.ParseInt(words[0], 10, 64)
	return n, err == nil
}
