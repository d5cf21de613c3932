package lab

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/goscope/goscope/internal/base/procstat"
)

// rotateCPUs makes each thread of a frozen process wake on the CPU after its
// last one, and returns what to call once it is thawed. Linux would keep each
// side on the CPU that it began on, and a machine's CPUs are seldom equally fast.
// A failure only means that a thread has ended, or stays where it is.
func rotateCPUs(pid int) (release func()) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(pid, &allowed) != nil || allowed.Count() < 2 {
		return func() {}
	}
	var cpus []int
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	for _, thread := range threadsOf(pid) {
		var next unix.CPUSet
		next.Set(cpus[(slices.Index(cpus, lastCPU(pid, thread))+1)%len(cpus)])
		_ = unix.SchedSetaffinity(thread, &next)
	}
	return func() {
		// A thread that starts meanwhile inherits its creator's CPU.
		for released := []int(nil); ; {
			threads := threadsOf(pid)
			if slices.Equal(threads, released) {
				return
			}
			for _, thread := range threads {
				_ = unix.SchedSetaffinity(thread, &allowed)
			}
			released = threads
		}
	}
}

func threadsOf(pid int) (threads []int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, entry := range entries {
		if thread, err := strconv.Atoi(entry.Name()); err == nil {
			threads = append(threads, thread)
		}
	}
	return threads
}

// lastCPU returns -1 for a thread that has ended.
func lastCPU(pid, thread int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/stat", pid, thread))
	if cpu, ok := procstat.LastCPU.In(string(stat)); ok {
		return int(cpu)
	}
	return -1
}
