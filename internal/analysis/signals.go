package analysis

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis/journal"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Signals are the measurements that only findings are made from.
type Signals struct {
	// Groups and Annotations are whole, whatever a Filter leaves in the summary.
	Groups      []Group
	Annotations []Annotation
	Load
	Collections
	Locks    Locks
	Handoffs []Handoff
	Calls    []*NetworkCall
	Syscalls []Syscalls
	// Timed counts the waits that a timer ended, in the whole trace.
	Timed     []Weighted
	Births    []Births
	Survivors []*Survivors
	// Notifier is where the program asked for signals, if it did so in the trace.
	Notifier stack.Stack
	Wakeups  []*Wakeups
	// AheadOfWakeups is what ran while those waited, and Sampled what ran at all: by CPU samples, or else by preemptions.
	AheadOfWakeups, Sampled []Weighted
	// Program is the critical path of the window, whichever the summary shows. It is nil if the journal was lost.
	Program *Path
}

// signaller holds the consumers behind Signals and the critical paths.
type signaller struct {
	*watcher
	history     *history
	collections *collections
}

// start returns consumers that also feed a, since it needs the history.
func (s *signaller) start(opts *Options, a *annotations) []trace.Consumer {
	s.close()
	window := opts.Window
	*s = signaller{newWatcher(window, opts.Modules), newHistory(window, opts.journalMemory(), a), newCollections(window)}
	return []trace.Consumer{s.history, s.watcher, s.collections}
}

func (s *signaller) close() {
	if s.history != nil {
		s.history.journal.Close()
	}
}

// complete adds the signals and the paths to a summary.
func (s *signaller) complete(summary *Summary, a *annotations, opts *Options, symbols trace.Symbols) error {
	window := Window{summary.Trace.From, summary.Trace.To}
	signals := &Signals{
		Load: s.load.result(window, symbols), Collections: s.collections.result(symbols), Handoffs: s.handoffs.result(s.timers, symbols),
		Calls: s.calls.result(), Syscalls: s.syscalls.result(symbols), Wakeups: s.wakeups.result(), AheadOfWakeups: s.wakeups.ahead.result(symbols),
		Births: s.lives.result(symbols), Survivors: s.lives.survivors, Notifier: s.lives.notifier,
		Timed: s.timers.ever.result(symbols),
	}
	summary.Signals = signals
	if opts.Task != trace.NoTask && a.chosen.end.head == journal.None {
		return &NoMatchError{fmt.Sprintf("no task with the id %d both begins and ends here\n-show tasks lists the ids of the slowest", opts.Task)}
	}

	w := newWalker(s.history.journal, s.watcher, opts.Modules, &symbols)
	end, of := s.history.programEnd(symbols)
	signals.Program = w.path(end, window, opts)
	signals.Program.Of = of
	summary.Path = signals.Program
	if opts.Task != trace.NoTask {
		summary.Path = w.path(a.chosen.end, a.chosen.window(), opts)
		summary.Path.Of, summary.Path.Task = OfTask, opts.Task
	}
	annotations := [][]Annotation{summary.Tasks, summary.Regions}
	for _, list := range annotations {
		for i := range list {
			list[i].Tail = w.tail(list[i].episodes, entriesPerTails/(len(summary.Tasks)+len(summary.Regions)), opts.samplePeriod())
		}
	}
	for i := range summary.Tasks {
		task := &summary.Tasks[i]
		task.Legs = w.evenSample(task.episodes, entriesPerSample/len(summary.Tasks), opts.samplePeriod())
	}
	signals.Locks = s.history.locks.result(window, w, opts.samplePeriod())
	if err := w.journal.Err(); err != nil {
		summary.Warnings = append(summary.Warnings, "there is no critical path, and some findings may be missed, because "+err.Error())
		summary.dropPaths()
	}
	return nil
}

func (s *Summary) dropPaths() {
	s.Path, s.Signals.Program = nil, nil
	for _, list := range [][]Annotation{s.Tasks, s.Regions} {
		for i := range list {
			list[i].Tail, list[i].Legs = nil, nil
		}
	}
	for _, hold := range s.Signals.Locks.Holds {
		hold.Legs = nil
	}
}
