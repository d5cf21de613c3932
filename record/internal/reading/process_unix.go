//go:build unix

package reading

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// ThisProcess asks the system. Only Linux tells the resident size.
func ThisProcess() (p Process) {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		p.CPUTime = &cpu
	}
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		var size, resident int64
		if _, err := fmt.Sscan(string(statm), &size, &resident); err == nil {
			p.RSS = resident * int64(os.Getpagesize())
		}
	}
	return p
}
