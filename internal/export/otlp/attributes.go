package otlp

import (
	"slices"
	"strings"
	"unicode"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
)

// spanAttributes makes the attributes of one span after another, in the same memory.
type spanAttributes struct {
	list    []*commonpb.KeyValue
	numbers []*commonpb.KeyValue
	used    int // of numbers

	task, region, incomplete *commonpb.KeyValue
	reasons                  []reason
	sites                    map[trace.StackID][]*commonpb.KeyValue
}

type reason struct{ name, key string }

func newSpanAttributes() *spanAttributes {
	a := &spanAttributes{
		task: attribute("goscope.kind", "task"), region: attribute("goscope.kind", "region"),
		incomplete: &commonpb.KeyValue{Key: "goscope.incomplete", Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_BoolValue{BoolValue: true}}},
		sites:      map[trace.StackID][]*commonpb.KeyValue{},
	}
	for state := range trace.State(trace.NumStates) {
		if state.Blocked() {
			a.reasons = append(a.reasons, reason{state.String(), "goscope.block_ns." + snakeCase(state.String())})
		}
	}
	return a
}

// snakeCase makes "sync.(*Cond).Wait" into "sync_cond_wait", which a query can name without quotes.
func snakeCase(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}

// of returns a list that is good until the next call.
func (a *spanAttributes) of(c *analysis.Closed) []*commonpb.KeyValue {
	if a.list, a.used = append(a.list[:0], a.region), 0; c.IsTask {
		a.list[0] = a.task
	}
	a.addUnlessZero("goscope.task.id", int64(c.Task))
	a.addUnlessZero("goscope.goroutine.id", int64(c.Goroutine))
	if c.Incomplete {
		a.list = append(a.list, a.incomplete)
	}
	if b := c.States; b != nil {
		a.add("goscope.total_ns", int64(b.Total))
		a.add("goscope.exec_ns", int64(b.Exec))
		a.add("goscope.sched_wait_ns", int64(b.SchedWait))
		a.add("goscope.syscall_ns", int64(b.Syscall))
		for i, left := 0, len(b.Block); left > 0 && i < len(a.reasons); i++ {
			if d, ok := b.Block[a.reasons[i].name]; ok {
				a.add(a.reasons[i].key, int64(d))
				left--
			}
		}
		a.addUnlessZero("goscope.gc_assist_ns", int64(b.Assist))
		a.addUnlessZero("goscope.gc_sweep_ns", int64(b.Sweep))
		a.addUnlessZero("goscope.syscall_blocked_ns", int64(b.SyscallBlocked))
	}
	a.list = append(a.list, a.site(c)...)
	return a.list
}

func number(key string, value int64) *commonpb.KeyValue {
	return &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: value}}}
}

func (a *spanAttributes) add(key string, value int64) {
	if a.used == len(a.numbers) {
		a.numbers = append(a.numbers, number("", 0))
	}
	pair := a.numbers[a.used]
	pair.Key, pair.Value.Value.(*commonpb.AnyValue_IntValue).IntValue = key, value
	a.list, a.used = append(a.list, pair), a.used+1
}

func (a *spanAttributes) addUnlessZero(key string, value int64) {
	if value != 0 {
		a.add(key, value)
	}
}

// site names the statement that began a task or region.
func (a *spanAttributes) site(c *analysis.Closed) []*commonpb.KeyValue {
	site, known := a.sites[c.Stack]
	if !known {
		stack := c.Symbols.Stack(c.Stack)
		if i := slices.IndexFunc(stack, func(f trace.Frame) bool { return gofunc.Package(f.Func) != "runtime/trace" }); i >= 0 {
			f := stack[i]
			site = []*commonpb.KeyValue{attribute("code.function.name", f.Func), attribute("code.file.path", f.File), number("code.line.number", f.Line)}
		}
		a.sites[c.Stack] = site
	}
	return site
}
