package tasks

import (
	"encoding/hex"
	"strings"

	"github.com/goscope/goscope/internal/format/trace"
)

// SpanCategory is the category of the log by which a task says which span of a distributed trace it stands for.
// The message is TRACE-SPAN or TRACE-SPAN-PARENT, each in hexadecimal.
const SpanCategory = "otel.span"

// KindCategory is that of a log which follows, for a span that sends or takes a message: "producer" or "consumer".
const KindCategory = "otel.kind"

// TraceID identifies a distributed trace.
type TraceID [16]byte

func (id TraceID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText gives the id in hexadecimal.
func (id TraceID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText reads what MarshalText writes.
func (id *TraceID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// SpanIDs place a span in a distributed trace. They are zero where there is none.
type SpanIDs struct {
	Trace        [16]byte
	Span, Parent [8]byte
}

// Valid reports whether the ids are those of a span. OpenTelemetry reserves zero for none.
func (ids SpanIDs) Valid() bool { return ids.Trace != [16]byte{} && ids.Span != [8]byte{} }

// SpanOf returns the span that a task with these logs stands for, if any.
func SpanOf(logs []LogEntry) SpanIDs {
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

// SpanIn returns the span that a Log event names, if any.
func SpanIn(c *trace.Chunk, log *trace.Event) SpanIDs {
	if c.Symbols.Name(log.Name) != SpanCategory {
		return SpanIDs{}
	}
	return parseSpanIDs(string(c.Message(log)))
}
