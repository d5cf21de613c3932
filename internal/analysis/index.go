package analysis

import (
	"context"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
)

// Index is what a summary of a whole trace leaves for later questions, which then read only a part of it.
type Index struct {
	Trace   *trace.Index
	watcher *watch.Watcher
	grouper *groups.Grouper
}

// TaskPath returns the path that a summary with these options would have. They must name a task.
func TaskPath(ctx context.Context, src trace.Source, opts Options) (*critical.Path, error) {
	if opts.Index == nil {
		s, err := Summarize(ctx, src, opts)
		if err != nil {
			return nil, err
		}
		return s.Path, nil
	}
	window := opts.Index.Trace.WindowOf(opts.Task)
	if window.Length() <= 0 {
		return nil, errNoTask(opts.Task)
	}
	h := history.New(history.Options{Window: window, Memory: opts.JournalMemory, Owners: opts.PathGoroutines})
	defer h.Journal.Close()
	tasks := annotation.NewConsumer(annotation.Options{Window: window, Top: 1, Task: opts.Task}, h)
	opts.Read.Index = opts.Index.Trace
	info, _, err := trace.ReadWindow(ctx, src, opts.Read, window, func() []trace.Consumer {
		return []trace.Consumer{trace.InStep{h, tasks}}
	})
	if err != nil {
		return nil, err
	}
	walker := critical.NewWalker(h, opts.Index.watcher, &info.Symbols, opts.Modules, opts.CPUHz)
	path, err := taskPath(walker, tasks, &opts)
	if err != nil {
		return nil, err
	}
	return path, walker.Err()
}

func taskPath(walker *critical.Walker, tasks *annotation.Consumer, opts *Options) (*critical.Path, error) {
	if tasks.Chosen.End.Head == journal.None {
		return nil, errNoTask(opts.Task)
	}
	return walker.Task(opts.Task, tasks.ChosenName, tasks.Chosen, opts.listed()), nil
}

func errNoTask(id trace.TaskID) error {
	return filter.NoMatch("no task with the id %d both begins and ends here\n"+
		"-show tasks lists the ids of the slowest", id)
}
