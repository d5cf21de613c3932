//go:build unix

package reading

import (
	"syscall"
	"time"
)

// ThisProcess asks the system. Only Linux tells the resident size.
func ThisProcess() (p Process) {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		p.CPUTime = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	p.RSS = residentBytes()
	return p
}
