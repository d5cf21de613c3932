package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/cpu"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/locks"
	"github.com/goscope/goscope/internal/analysis/procs"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
)

// Summarize analyses a trace in one pass.
func Summarize(ctx context.Context, src trace.Source, opts Options) (*Summary, error) {
	opts.Window = opts.Window.Bounded()
	var p pass
	defer p.close()
	var index *Index
	if opts.Indexes {
		opts.Read.Indexed = func(x *trace.Index) { index = &Index{x, p.watcher, p.groups.Grouper()} }
	}
	if opts.Index != nil {
		opts.Read.Index = opts.Index.Trace
	}
	info, window, err := trace.ReadWindow(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		return p.start(&opts)
	})
	if err != nil {
		return nil, err
	}
	if opts.Index != nil {
		p.watcher.Adopt(opts.Index.watcher)
		p.groups.Grouper().Adopt(opts.Index.grouper)
	}
	summary, err := p.result(info, window, &opts)
	if err != nil {
		return nil, err
	}
	summary.Index = index
	if err := summary.narrow(opts.Filter, opts.Goroutine); err != nil {
		return nil, err
	}
	return summary, nil
}

// pass holds the consumers of one reading.
type pass struct {
	groups      *groups.Consumer
	gc          *gc.Consumer
	processors  *procs.Consumer
	cpu         *cpu.Consumer
	logs        *annotation.LogConsumer
	watcher     *watch.Watcher
	history     *history.History
	locks       *locks.Consumer
	annotations *annotation.Consumer
}

func (p *pass) start(opts *Options) []trace.Consumer {
	p.close()
	window := opts.Window
	h := history.New(history.Options{Window: window, Memory: opts.JournalMemory, Owners: opts.PathGoroutines})
	*p = pass{
		groups: groups.NewConsumer(groups.Options{
			Window: window, Top: opts.Top, RankBy: opts.RankBy, Goroutine: opts.Goroutine,
		}),
		gc:         gc.NewConsumer(window, opts.MMU),
		processors: procs.NewConsumer(window),
		cpu:        cpu.NewConsumer(window),
		logs:       annotation.NewLogConsumer(window, opts.Top),
		watcher:    watch.NewWatcher(window, opts.Modules),
		history:    h,
		locks:      locks.NewConsumer(window, h),
		annotations: annotation.NewConsumer(annotation.Options{
			Window: window, Top: opts.Top, Task: opts.Task, Modules: opts.Modules,
		}, h),
	}
	return []trace.Consumer{
		p.groups, p.gc, p.processors, p.cpu, p.logs, trace.InStep{h, p.locks, p.annotations}, p.watcher,
	}
}

func (p *pass) close() {
	if p.history != nil {
		p.history.Journal.Close()
	}
}

func (p *pass) result(info *trace.Info, window trace.Window, opts *Options) (*Summary, error) {
	symbols := info.Symbols
	walker := critical.NewWalker(p.history, p.watcher, &symbols, opts.Modules, opts.CPUHz)
	program := walker.Program(window, opts.listed())
	goroutines, annotations := p.groups.Result(), p.annotations.Result(walker, symbols)
	s := &Summary{
		Warnings: slices.Concat(info.Warnings, annotations.Warnings),
		Trace: Trace{
			Duration: window.Length(), From: window.From, To: window.To, Format: info.Version.String(),
			Start: info.Start.UTC(), Origin: info.Origin, Stages: info.Stages,
			EventRate: float64(info.Events) / max(info.Duration, 1).Seconds(),
			Cut:       info.Cut && window.To == info.Duration,
		},
		Groups:       goroutines.Groups,
		Tasks:        annotations.Tasks,
		Regions:      annotations.Regions,
		Logs:         p.logs.Result(),
		GC:           p.gc.Result(window, &goroutines.All, symbols),
		Processors:   p.processors.Result(window, &goroutines.Users, &goroutines.All),
		SchedLatency: goroutines.Latency,
		CPU:          p.cpu.Result(opts.Top, symbols),
		Path:         program,
		Signals: &Signals{
			Groups:      slices.Clone(goroutines.Groups),
			Annotations: slices.Concat(annotations.Tasks, annotations.Regions),
			Result:      p.watcher.Result(window, symbols),
			Collections: p.gc.Collections(symbols),
			Locks:       p.locks.Result(window, walker),
			Sampled:     p.cpu.Stacks(symbols),
			Program:     program,
		},
	}
	for _, group := range s.Groups {
		s.Trace.Goroutines += group.Count
		s.Trace.Alive += group.Alive
	}
	if opts.Task != trace.NoTask {
		path, err := taskPath(walker, p.annotations, opts)
		if err != nil {
			return nil, err
		}
		s.Path = path
	}
	if err := walker.Err(); err != nil {
		s.Warnings = append(s.Warnings,
			"there is no critical path, and some findings may be missed, because "+err.Error())
		s.Path, s.Signals.Program = nil, nil
	}
	return s, nil
}

func (s *Summary) narrow(names filter.Names, goroutine uint64) error {
	if goroutine != 0 {
		s.Groups = slices.DeleteFunc(s.Groups, func(g groups.Group) bool { return len(g.Goroutines) == 0 })
		if len(s.Groups) == 0 {
			return filter.NoMatch("there is no goroutine %d", goroutine)
		}
	}
	nameOf := func(a annotation.Annotation) string { return a.Name }
	return cmp.Or(
		filter.Keep(&s.Groups, "goroutine group", names.Group, func(g groups.Group) string { return g.Name }),
		filter.Keep(&s.Tasks, "task", names.Task, nameOf),
		filter.Keep(&s.Regions, "region", names.Region, nameOf),
	)
}
