// Package procstat reads the line that proc_pid_stat(5) describes.
package procstat

import (
	"strconv"
	"strings"
)

// Field is a field's number in the manual.
type Field int

// The fields that goscope reads.
const (
	ProcessGroup  Field = 5
	UserTicks     Field = 14
	SystemTicks   Field = 15
	StartTicks    Field = 22
	ResidentPages Field = 24
	LastCPU       Field = 39
)

// In returns the field's value, and whether the line has it.
func (f Field) In(line string) (int64, bool) {
	// The second field is the program's name, which may hold spaces and parentheses.
	const afterName = 3
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if int(f-afterName) >= len(fields) {
		return 0, false
	}
	n, err := strconv.ParseInt(fields[f-afterName], 10, 64)
	return n, err == nil
}
