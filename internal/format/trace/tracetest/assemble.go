// Package tracetest makes execution traces for tests: from text, from a
// simulated schedule, or by running a real program.
package tracetest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// typeNames lists the entries of the format by their type byte, from 1.
var typeNames = strings.Fields(`EventBatch Stacks Stack Strings String CPUSamples CPUSample Frequency
	ProcsChange ProcStart ProcStop ProcSteal ProcStatus GoCreate GoCreateSyscall GoStart GoDestroy GoDestroySyscall
	GoStop GoBlock GoUnblock GoSyscallBegin GoSyscallEnd GoSyscallEndBlocked GoStatus STWBegin STWEnd
	GCActive GCBegin GCEnd GCSweepActive GCSweepBegin GCSweepEnd GCMarkAssistActive GCMarkAssistBegin GCMarkAssistEnd
	HeapAlloc HeapGoal GoLabel UserTaskBegin UserTaskEnd UserRegionBegin UserRegionEnd UserLog
	GoSwitch GoSwitchDestroy GoCreateBlocked GoStatusStack ExperimentalBatch Sync ClockSnapshot EndOfGeneration`)

// Assemble encodes the text that 'go tool trace -d=wire' prints: a line for each
// entry, with its type and then its numbers, whose labels are optional. A batch
// without a size is given the right one. It panics on malformed text.
func Assemble(text string) []byte {
	var out []byte
	unsized := -1 // where the payload of a batch without a size begins
	closeBatch := func() {
		if unsized >= 0 {
			out = slices.Insert(out, unsized, binary.AppendUvarint(nil, uint64(len(out)-unsized))...)
		}
		unsized = -1
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if version, ok := strings.CutPrefix(line, "Trace Go"); ok {
			out = fmt.Appendf(out, "go %s trace\x00\x00\x00", version)
			continue
		}
		if quoted, ok := strings.CutPrefix(line, "data="); ok {
			data := must(strconv.Unquote(quoted))
			out = append(binary.AppendUvarint(out, uint64(len(data))), data...)
			continue
		}
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		name := fields[0]
		if name == "EventBatch" || name == "ExperimentalBatch" || name == "EndOfGeneration" {
			closeBatch()
		}
		if i := slices.Index(typeNames, name); i >= 0 {
			out, fields = append(out, byte(i+1)), fields[1:]
		} else if name == "Span" { // the first of the alloc-free experiment's events
			out, fields = append(out, 128), fields[1:]
		}
		for _, field := range fields {
			out = binary.AppendUvarint(out, must(strconv.ParseUint(field[strings.IndexByte(field, '=')+1:], 10, 64)))
		}
		if name == "EventBatch" && len(fields) == 3 {
			unsized = len(out)
		}
	}
	closeBatch()
	return out
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
