package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// Instance is one task or region. An incomplete one lasted at least its Duration.
type Instance struct {
	Task       trace.TaskID  `json:"task,omitempty"`
	Parent     trace.TaskID  `json:"parent_task,omitempty"`
	Goroutine  uint64        `json:"goroutine"`
	Start      trace.Time    `json:"start_ns"`
	Duration   time.Duration `json:"duration_ns"`
	Incomplete bool          `json:"incomplete"`
	States     *Breakdown    `json:"states,omitempty"`
	Logs       []LogEntry    `json:"logs,omitzero"`
	// TraceID is that of the distributed trace, for a task that stands for a span.
	TraceID TraceID `json:"trace_id,omitzero"`
}

// LogEntry is one call of trace.Log.
type LogEntry struct {
	Time     trace.Time   `json:"time_ns"`
	Task     trace.TaskID `json:"task,omitempty"`
	Category string       `json:"category"`
	Message  string       `json:"message"`
}

// logOf takes a Log event of the chunk.
func logOf(c *trace.Chunk, e *trace.Event) LogEntry {
	return LogEntry{e.Time, e.Task(), c.Symbols.Name(e.Name), plaintext.Clean(string(c.Message(e)))}
}

// export returns the record as a report shows it.
func (in *instance) export(symbols trace.Symbols) Instance {
	out := Instance{
		Task: in.task, Parent: in.parent, Goroutine: in.goroutine,
		Start: in.start, Duration: in.end - in.start, Incomplete: !in.complete,
	}
	if in.complete {
		out.States = in.ledger.breakdown().Measured()
	}
	start := 0
	for _, log := range in.logs {
		message := plaintext.Clean(string(in.messages[start:log.end]))
		out.Logs = append(out.Logs, LogEntry{log.time, in.task, symbols.Name(log.category), message})
		start = log.end
	}
	out.TraceID = spanOf(out.Logs).Trace
	return out
}
