package dump

import (
	"bytes"
	"regexp"
)

// joiner mends the lines that a terminal has wrapped. It learns the width from the first call whose arguments go on
// in the next line.
type joiner struct {
	visit func(field, line []byte)
	width int
	// last waits for the next line, and lastLength is that of its last part.
	lastField, last []byte
	lastLength      int
}

var (
	endOfArguments = regexp.MustCompile(`^[0-9a-fx{}?,._ ]*\)$`)
	startOfLine    = regexp.MustCompile(`^(\s\s|\t|goroutine \d|created by |$)`)
)

func (j *joiner) line(field, line []byte) {
	const narrowest = 40
	if j.width == 0 && j.lastLength >= narrowest && len(line) < j.lastLength && bytes.HasSuffix(line, []byte(")")) &&
		findCall(j.last, false).isCut && endOfArguments.Match(line) {
		j.width = j.lastLength
	}
	// A line may also end just at the edge.
	if j.width == 0 || j.lastLength != j.width || startOfLine.Match(line) ||
		bytes.ContainsAny(line, "(/") && findFile(j.last, false).path != nil {
		j.flush()
	}
	j.lastField, j.last, j.lastLength = append(j.lastField[:0], field...), append(j.last, line...), len(line)
}

func (j *joiner) flush() {
	j.visit(j.lastField, bytes.TrimRight(j.last, " "))
	j.last = j.last[:0]
}
