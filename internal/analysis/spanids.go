package analysis

import (
	"encoding/hex"
	"strings"
)

// SpanCategory is the category of the log by which a task says which span of a distributed trace it stands for.
// The message is TRACE-SPAN or TRACE-SPAN-PARENT, each in hexadecimal.
const SpanCategory = "otel.span"

// SpanIDs place a span in a distributed trace. They are zero where there is none.
type SpanIDs struct {
	Trace        [16]byte
	Span, Parent [8]byte
}

func spanOf(logs []LogEntry) SpanIDs {
	for _, log := range logs {
		if log.Category == SpanCategory {
			return parseSpanIDs(log.Message)
		}
	}
	return SpanIDs{}
}

func parseSpanIDs(message string) (ids SpanIDs) {
	parts, fields := strings.Split(message, "-"), [][]byte{ids.Trace[:], ids.Span[:], ids.Parent[:]}
	if len(parts) < 2 || len(parts) > len(fields) {
		return SpanIDs{}
	}
	for i, part := range parts {
		id, err := hex.DecodeString(part)
		if err != nil || len(id) != len(fields[i]) {
			return SpanIDs{}
		}
		copy(fields[i], id)
	}
	return ids
}
