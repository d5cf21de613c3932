package tasks

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// Instance is one task or region. An incomplete one lasted at least its Duration.
type Instance struct {
	Task       trace.TaskID     `json:"task,omitempty"`
	Parent     trace.TaskID     `json:"parent_task,omitempty"`
	Goroutine  uint64           `json:"goroutine"`
	Start      trace.Time       `json:"start_ns"`
	Duration   time.Duration    `json:"duration_ns"`
	Incomplete bool             `json:"incomplete"`
	States     *tally.Breakdown `json:"states,omitempty"`
	Logs       []LogEntry       `json:"logs,omitzero"`
	// MoreLogs counts those after the first few, which Logs has.
	MoreLogs int `json:"more_logs,omitempty"`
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

// LogOf takes a Log event of the chunk.
func LogOf(c *trace.Chunk, e *trace.Event) LogEntry {
	return LogEntry{e.Time, e.Task(), c.Symbols.Name(e.Name), plaintext.Clean(string(c.Message(e)))}
}

// Export returns the record as a report shows it.
func (in *Record) Export(symbols trace.Symbols) Instance {
	out := Instance{
		Task: in.Task, Parent: in.parent, Goroutine: in.Goroutine,
		Start: in.Start, Duration: in.End - in.Start, Incomplete: !in.Complete, MoreLogs: in.moreLogs,
	}
	if in.Complete {
		out.States = in.States.Breakdown().Measured()
	}
	start := 0
	for _, log := range in.logs {
		message := plaintext.Clean(string(in.messages[start:log.end]))
		out.Logs = append(out.Logs, LogEntry{log.time, in.Task, symbols.Name(log.category), message})
		start = log.end
	}
	out.TraceID = SpanOf(out.Logs).Trace
	return out
}
