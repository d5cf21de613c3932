package dump

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// knownState matches the runtime's words for a goroutine's state. A log can put any text in their place.
var knownState = regexp.MustCompile(
	`^(idle|runnable|running|syscall|waiting|dead|leaked|copystack|preempted|sleep|semacquire|` +
		`coroutine|panicwait|IO wait|chan (receive|send)|select|sync\.(Cond\.Wait|Mutex\.Lock|` +
		`RWMutex\.R?Lock|WaitGroup\.Wait)|synctest\.(Run|Wait)|GC (assist (marking|wait)|(sweep|scavenge|` +
		`weak to strong) wait|worker|mark termination)|garbage collection( scan)?|wait for GC cycle|` +
		`(finalizer|cleanup) wait|force gc|GOMAXPROCS updater|timer goroutine|dumping heap|debug call|` +
		`stopping the world|flushing proc caches|trace (reader|goroutine status|proc status)|` +
		`page trace flush)( \((nil chan|no cases|idle|active|blocked|durable|leaked|scan)\))*$`)

// knownCause matches the causes that quote nothing of the program.
var knownCause = regexp.MustCompile(
	`^(fatal error: (all goroutines are asleep - deadlock!|concurrent map (writes|read and map write|` +
		`iteration and map write)|stack overflow|(runtime: )?out of memory)|` +
		`panic: (runtime error: (invalid memory address or nil pointer dereference|` +
		`integer divide by zero)|send on closed channel|close of (closed|nil) channel|` +
		`assignment to entry in nil map)|SIGQUIT: quit|SIGABRT: abort|SIGSEGV: segmentation violation)$`)

var causeKind = regexp.MustCompile(`^(fatal error|SIG(QUIT|ABRT|SEGV|BUS|FPE|ILL|TRAP|SYS)): `)

// WriteRenamed prints the dump anew under new names, so that Parse finds the
// same groups. Arguments and the text around the tracebacks were never read.
func (d *Dump) WriteRenamed(w io.Writer, names trace.Renamer) error {
	out := bufio.NewWriter(w)
	var total int64
	var lastID uint64
	for _, g := range d.Groups {
		total += g.Count
		for _, id := range g.IDs {
			lastID = max(lastID, id)
		}
	}
	if lastID == 0 {
		fmt.Fprintf(out, "%s profile: total %d\n", d.Type, total)
		for _, g := range d.Groups {
			g.writeCounted(out, names)
		}
		return out.Flush()
	}
	if cause := d.Cause; knownCause.MatchString(cause) {
		fmt.Fprintf(out, "%s\n\n", cause)
	} else if kind := causeKind.FindString(cause); kind != "" {
		fmt.Fprintf(out, "%s%s\n\n", kind, names.Text(cause[len(kind):]))
	} else if cause != "" {
		fmt.Fprintf(out, "panic: %s\n\n", names.Text(strings.TrimPrefix(cause, "panic: ")))
	}
	for _, g := range d.Groups {
		g.writeTracebacks(out, names, &lastID)
	}
	if d.Cut {
		fmt.Fprintln(out, cutMark)
	}
	return out.Flush()
}

func renameLabels(text string, names trace.Renamer) string {
	var pairs []string
	for key, values := range parseLabels(text) {
		pairs = append(pairs, fmt.Sprintf("%q: %q", names.Text(key), names.Text(values[0])))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ", ")
}

func (g *Group) writeCounted(out *bufio.Writer, names trace.Renamer) {
	for _, labels := range slices.Sorted(maps.Keys(g.byLabels)) {
		fmt.Fprintf(out, "%d @ 0x0\n", g.byLabels[labels])
		if renamed := renameLabels(labels, names); renamed != "" {
			fmt.Fprintf(out, "# labels: {%s}\n", renamed)
		}
		for _, f := range g.Stack {
			function, file := names.Frame(f.Func, f.File)
			fmt.Fprintf(out, "#\t0x0\t%s+0x0\t%s:%d\n", function, file, f.Line)
		}
		fmt.Fprintln(out)
	}
}

// writeTracebacks numbers from lastID the goroutines whose ids the group has not kept.
func (g *Group) writeTracebacks(out *bufio.Writer, names trace.Renamer, lastID *uint64) {
	var text strings.Builder
	frame := func(format string, f stack.Frame) {
		function, file := names.Frame(f.Func, f.File)
		fmt.Fprintf(&text, format+"\n\t%s:%d\n", function, file, f.Line)
	}
	for _, f := range g.Stack {
		frame("%s(...)", f)
	}
	if g.Truncated {
		text.WriteString("...additional frames elided...\n")
	}
	if g.CreatedBy.Func != "" {
		frame("created by %s", g.CreatedBy)
	}
	state, wait, ids := g.State, "", g.IDs
	if !knownState.MatchString(state) {
		state = names.Text(state)
	}
	if g.LongestWait > 0 {
		wait = fmt.Sprintf(", %d minutes", g.LongestWait/time.Minute)
	}
	for _, labels := range slices.Sorted(maps.Keys(g.byLabels)) {
		renamed := renameLabels(labels, names)
		if renamed != "" {
			renamed = " labels:{" + renamed + "}"
		}
		for range g.byLabels[labels] {
			id := *lastID + 1
			if len(ids) > 0 {
				id, ids = ids[0], ids[1:]
			}
			fmt.Fprintf(out, "goroutine %d [%s%s%s]:\n%s\n", id, state, wait, renamed, text.String())
			*lastID, wait = max(*lastID, id), ""
		}
	}
}
