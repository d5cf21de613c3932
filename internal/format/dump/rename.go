package dump

import (
	"bufio"
	"cmp"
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
		`assignment to entry in nil map|test timed out after [\d.hms]+)|` +
		`SIGQUIT: quit|SIGABRT: abort|SIGSEGV: segmentation violation)$`)

var causeKind = regexp.MustCompile(`^(fatal error|SIG(QUIT|ABRT|SEGV|BUS|FPE|ILL|TRAP|SYS)): `)

// WriteRenamed prints the dump anew under new names, so that Parse finds the
// same groups. Of the arguments, only the addresses of receivers were ever read.
func (d *Dump) WriteRenamed(w io.Writer, names trace.Renamer) error {
	out := bufio.NewWriter(w)
	for _, one := range d.Series() {
		one.writeRenamed(out, names)
	}
	return out.Flush()
}

func (d *Dump) writeRenamed(out *bufio.Writer, names trace.Renamer) {
	if d.Cut {
		defer fmt.Fprintln(out, cutMark)
	}
	if !d.HasTracebacks() {
		fmt.Fprintf(out, "%s profile: total %d\n", d.Type, d.Goroutines)
		for _, g := range d.Groups {
			g.writeCounted(out, names)
		}
		return
	}
	if cause := d.Cause; knownCause.MatchString(cause) {
		fmt.Fprintf(out, "%s\n\n", cause)
	} else if kind := causeKind.FindString(cause); kind != "" {
		fmt.Fprintf(out, "%s%s\n\n", kind, names.Text(cause[len(kind):]))
	} else if cause != "" {
		fmt.Fprintf(out, "panic: %s\n\n", names.Text(strings.TrimPrefix(cause, "panic: ")))
	}
	for _, test := range d.Tests {
		parts := strings.Split(test.Name, "/")
		for i, part := range parts {
			parts[i] = names.Text(part)
		}
		fmt.Fprintf(out, "\t\t%s (%v)\n", strings.Join(parts, "/"), test.Ran)
	}
	for _, g := range d.Groups {
		g.writeTracebacks(out, names)
	}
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
		// The state may have been read from addresses, which are left out.
		if StateOf(g.Stack) != g.State {
			i := slices.IndexFunc(waits, func(w [2]string) bool { return w[1] == g.State })
			fmt.Fprintf(out, "#\t0x0\t%s+0x0\t?:0\n", waits[i][0])
		}
		for _, f := range g.Stack {
			function, file := names.Frame(f.Func, f.File)
			fmt.Fprintf(out, "#\t0x0\t%s+0x0\t%s:%d\n", function, file, f.Line)
		}
		fmt.Fprintln(out)
	}
}

func (g *Group) writeTracebacks(out *bufio.Writer, names trace.Renamer) {
	state, each := g.State, g.Each
	if !knownState.MatchString(state) {
		state = names.Text(state)
	}
	for _, labels := range slices.Sorted(maps.Keys(g.byLabels)) {
		renamed := renameLabels(labels, names)
		if renamed != "" {
			renamed = " labels:{" + renamed + "}"
		}
		for _, one := range each[:g.byLabels[labels]] {
			wait := ""
			if one.Wait > 0 {
				wait = fmt.Sprintf(", %d minutes", one.Wait/time.Minute)
			}
			fmt.Fprintf(out, "goroutine %d [%s%s%s]:\n", one.ID, state, wait, renamed)
			g.writeFrames(out, names, one)
		}
		each = each[g.byLabels[labels]:]
	}
}

func (g *Group) writeFrames(out *bufio.Writer, names trace.Renamer, one Goroutine) {
	write := func(f stack.Frame, before, after string) {
		function, file := names.Frame(f.Func, f.File)
		fmt.Fprintf(out, "%s%s%s\n\t%s:%d\n", before, function, after, cmp.Or(file, "?"), f.Line)
	}
	for i, f := range g.Stack {
		write(f, "", fmt.Sprintf("(%#x)", one.Receivers[i]))
	}
	if g.Truncated {
		fmt.Fprintln(out, "...additional frames elided...")
	}
	if g.CreatedBy.Func != "" {
		write(g.CreatedBy, "created by ", fmt.Sprint(" in goroutine ", one.Parent))
	}
	fmt.Fprintln(out)
}
