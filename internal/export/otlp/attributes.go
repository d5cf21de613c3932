package otlp

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/goscope/goscope/internal/analysis/stream"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/export/pb"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// spanAttributes encodes what goscope knows of a task or region.
type spanAttributes struct {
	keys    map[string]string // by reason for blocking
	sites   map[trace.StackID]pb.Message
	reasons []string
}

func newSpanAttributes() *spanAttributes {
	a := &spanAttributes{keys: map[string]string{}, sites: map[trace.StackID]pb.Message{}}
	for state := range trace.State(trace.NumStates) {
		a.keys[state.String()] = "goscope.block_ns." + snakeCase(state.String())
	}
	return a
}

// snakeCase makes "sync.(*Cond).Wait" into "sync_cond_wait", which a query can name without quotes.
func snakeCase(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}

func (a *spanAttributes) append(span pb.Message, c *stream.Closed) pb.Message {
	kind := "region"
	if c.IsTask {
		kind = "task"
	}
	span = appendText(span, spanAttribute, "goscope.kind", kind)
	span = appendIntUnlessZero(span, "goscope.task.id", c.Task)
	span = appendIntUnlessZero(span, "goscope.goroutine.id", c.Goroutine)
	if c.Incomplete {
		span = appendVarint(span, "goscope.incomplete", valueBool, 1)
	}
	if c.States != nil {
		span = a.appendStates(span, c.States)
	}
	return append(span, a.site(c)...)
}

func (a *spanAttributes) appendStates(span pb.Message, b *tally.Breakdown) pb.Message {
	span = appendInt(span, "goscope.total_ns", b.Total)
	span = appendInt(span, "goscope.exec_ns", b.Exec)
	span = appendInt(span, "goscope.sched_wait_ns", b.SchedWait)
	span = appendInt(span, "goscope.syscall_ns", b.Syscall)
	a.reasons = slices.AppendSeq(a.reasons[:0], maps.Keys(b.Block))
	slices.Sort(a.reasons)
	for _, reason := range a.reasons {
		span = appendInt(span, a.keys[reason], b.Block[reason])
	}
	span = appendIntUnlessZero(span, "goscope.gc_assist_ns", b.Assist)
	span = appendIntUnlessZero(span, "goscope.gc_sweep_ns", b.Sweep)
	return appendIntUnlessZero(span, "goscope.syscall_blocked_ns", b.SyscallBlocked)
}

// site names the statement that began a task or region.
func (a *spanAttributes) site(c *stream.Closed) pb.Message {
	site, known := a.sites[c.Stack]
	if !known {
		frames := c.Symbols.Stack(c.Stack)
		isCaller := func(f stack.Frame) bool { return stack.Package(f.Func) != "runtime/trace" }
		if i := slices.IndexFunc(frames, isCaller); i >= 0 {
			site = appendText(site, spanAttribute, "code.function.name", frames[i].Func)
			site = appendText(site, spanAttribute, "code.file.path", frames[i].File)
			site = appendInt(site, "code.line.number", frames[i].Line)
		}
		a.sites[c.Stack] = site
	}
	return site
}
