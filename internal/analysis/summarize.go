package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/goscope/goscope/internal/analysis/journal"
	"github.com/goscope/goscope/internal/format/trace"
)

// Summarize analyses a trace in one pass.
func Summarize(ctx context.Context, src trace.Source, opts Options) (*Summary, error) {
	opts.Window = opts.Window.bounded()
	var p pass
	defer p.close()
	info, window, err := read(ctx, src, opts.Read, opts.Window, func() []trace.Consumer { return p.start(&opts) })
	if err != nil {
		return nil, err
	}
	summary, err := p.result(info, window, &opts)
	if err != nil {
		return nil, err
	}
	if err := summary.narrow(opts.Filter, opts.Goroutine); err != nil {
		return nil, err
	}
	return summary, nil
}

// pass holds the consumers of one reading.
type pass struct {
	groups      *goroutines
	gc          *gcConsumer
	collections *collections
	processors  *processors
	cpu         *hotspots
	logs        *logs
	watcher     *watcher
	history     *history
	locks       *locks
	annotations *totalsConsumer
}

func (p *pass) start(opts *Options) []trace.Consumer {
	p.close()
	window := opts.Window
	h := newHistory(historyOptions{Window: window, Memory: opts.JournalMemory, Owners: opts.Trail})
	*p = pass{
		groups:      newGoroutines(groupOptions{Window: window, Top: opts.Top, RankBy: opts.RankBy, Goroutine: opts.Goroutine}),
		gc:          newGC(window, opts.MMU),
		collections: newCollections(window),
		processors:  newProcessors(window),
		cpu:         newHotspots(window),
		logs:        newLogs(window, opts.Top),
		watcher:     newWatcher(window, opts.Modules),
		history:     h,
		locks:       newLocks(window, h),
		annotations: newTotals(totalsOptions{Window: window, Top: opts.Top, Task: opts.Task}, h),
	}
	return []trace.Consumer{
		p.groups, p.gc, p.processors, p.cpu, p.logs, InStep{h, p.locks, p.annotations}, p.watcher, p.collections,
	}
}

func (p *pass) close() {
	if p.history != nil {
		p.history.journal.Close()
	}
}

func (p *pass) result(info *trace.Info, window Window, opts *Options) (*Summary, error) {
	symbols := info.Symbols
	walker := newWalker(p.history, p.watcher, &symbols, opts.Modules, opts.CPUHz)
	listed := pathOptions{Top: opts.Top, Goroutines: opts.Trail}
	program := walker.Program(window, listed)
	goroutines, annotations := p.groups.result(), p.annotations.result(walker, symbols)
	s := &Summary{
		Warnings: slices.Concat(info.Warnings, annotations.Warnings),
		Trace: Trace{
			Duration: window.Length(), From: window.From, To: window.To, Format: info.Version.String(),
			Start: info.Start.UTC(), Origin: info.Origin, Cut: info.Cut && window.To == info.Duration,
		},
		Groups:       goroutines.Groups,
		Tasks:        annotations.Tasks,
		Regions:      annotations.Regions,
		Logs:         p.logs.result(),
		GC:           p.gc.result(window, &goroutines.All, symbols),
		Processors:   p.processors.result(window, &goroutines.Users, &goroutines.All),
		SchedLatency: goroutines.Latency,
		CPU:          p.cpu.result(opts.Top, symbols),
		Path:         program,
		Signals: &Signals{
			Groups:      slices.Clone(goroutines.Groups),
			Annotations: slices.Concat(annotations.Tasks, annotations.Regions),
			watchResult: p.watcher.result(window, symbols),
			Collections: p.collections.result(symbols),
			Locks:       p.locks.result(window, walker),
			Sampled:     p.cpu.Stacks(symbols),
			Program:     program,
		},
	}
	for _, group := range s.Groups {
		s.Trace.Goroutines += group.Count
	}
	if opts.Task != trace.NoTask {
		if annotations.Chosen.end.head == journal.None {
			return nil, NoMatch("no task with the id %d both begins and ends here\n"+
				"-show tasks lists the ids of the slowest", opts.Task)
		}
		s.Path = walker.Task(opts.Task, annotations.Chosen, listed)
	}
	if err := walker.Err(); err != nil {
		s.Warnings = append(s.Warnings, "there is no critical path, and some findings may be missed, because "+err.Error())
		s.Path, s.Signals.Program = nil, nil
	}
	return s, nil
}

func (s *Summary) narrow(names Filter, goroutine uint64) error {
	if goroutine != 0 {
		s.Groups = slices.DeleteFunc(s.Groups, func(g Group) bool { return len(g.Goroutines) == 0 })
		if len(s.Groups) == 0 {
			return NoMatch("there is no goroutine %d", goroutine)
		}
	}
	nameOf := func(a Annotation) string { return a.Name }
	return cmp.Or(
		keepNamed(&s.Groups, "goroutine group", names.Group, func(g Group) string { return g.Name }),
		keepNamed(&s.Tasks, "task", names.Task, nameOf),
		keepNamed(&s.Regions, "region", names.Region, nameOf),
	)
}
