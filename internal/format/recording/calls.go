package recording

import "github.com/goscope/goscope/internal/format/calls"

// The tracing profiler's files, and their kinds.
const (
	CallsFile     = "calls.json"
	KeptCallsFile = "calls.bin"

	KindCalls     FileKind = "calls"
	KindKeptCalls FileKind = "kept-calls"
)

// Calls reads the tracing profiler's sums.
func (r *Recording) Calls() (*calls.Sums, error) {
	return parseFile(r.folder, CallsFile, calls.Parse)
}

// KeptCalls reads the single calls that the tracing profiler kept.
func (r *Recording) KeptCalls() (*calls.Chart, error) {
	return parseFile(r.folder, KeptCallsFile, calls.ParseChart)
}
