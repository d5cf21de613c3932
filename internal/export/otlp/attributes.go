package otlp

import (
	"slices"
	"strings"
	"unicode"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
)

// spanAttributes encodes what goscope knows of a task or region.
type spanAttributes struct {
	keys    map[string]string // by reason for blocking
	sites   map[trace.StackID]message
	reasons []string
}

func newSpanAttributes() *spanAttributes {
	a := &spanAttributes{keys: map[string]string{}, sites: map[trace.StackID]message{}}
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

func (a *spanAttributes) append(span message, c *analysis.Closed) message {
	kind := "region"
	if c.IsTask {
		kind = "task"
	}
	span = span.textAttribute(spanAttribute, "goscope.kind", kind).
		intAttributeUnlessZero("goscope.task.id", int64(c.Task)).
		intAttributeUnlessZero("goscope.goroutine.id", int64(c.Goroutine))
	if c.Incomplete {
		span = span.pair(spanAttribute, "goscope.incomplete", 2).varint(valueBool, 1)
	}
	if c.States != nil {
		span = a.appendStates(span, c.States)
	}
	return append(span, a.site(c)...)
}

func (a *spanAttributes) appendStates(span message, b *analysis.Breakdown) message {
	span = span.intAttribute("goscope.total_ns", int64(b.Total)).
		intAttribute("goscope.exec_ns", int64(b.Exec)).
		intAttribute("goscope.sched_wait_ns", int64(b.SchedWait)).
		intAttribute("goscope.syscall_ns", int64(b.Syscall))
	a.reasons = a.reasons[:0]
	for reason := range b.Block {
		a.reasons = append(a.reasons, reason)
	}
	slices.Sort(a.reasons)
	for _, reason := range a.reasons {
		span = span.intAttribute(a.keys[reason], int64(b.Block[reason]))
	}
	return span.intAttributeUnlessZero("goscope.gc_assist_ns", int64(b.Assist)).
		intAttributeUnlessZero("goscope.gc_sweep_ns", int64(b.Sweep)).
		intAttributeUnlessZero("goscope.syscall_blocked_ns", int64(b.SyscallBlocked))
}

// site names the statement that began a task or region.
func (a *spanAttributes) site(c *analysis.Closed) message {
	site, known := a.sites[c.Stack]
	if !known {
		stack := c.Symbols.Stack(c.Stack)
		if i := slices.IndexFunc(stack, func(f trace.Frame) bool { return gofunc.Package(f.Func) != "runtime/trace" }); i >= 0 {
			site = site.textAttribute(spanAttribute, "code.function.name", stack[i].Func).
				textAttribute(spanAttribute, "code.file.path", stack[i].File).
				intAttribute("code.line.number", stack[i].Line)
		}
		a.sites[c.Stack] = site
	}
	return site
}
