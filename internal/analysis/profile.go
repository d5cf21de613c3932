package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// ProfileOptions choose a profile and what it covers.
type ProfileOptions struct {
	Read   trace.Options
	Window Window
	Type   profile.Type
	Filter Filter
	// Runtime includes the runtime's goroutines. A CPU profile always does, but for a profiler's work.
	Runtime bool
	// CPUHz is the rate of the CPU samples, or 0 for Go's default. A trace does not say.
	CPUHz int
}

type profileKind struct {
	states      trace.StateSet
	blamesWaker bool
	usesSamples bool
}

var profileKinds = map[profile.Type]*profileKind{
	profile.Net: {states: 1 << trace.BlockedNetwork},
	profile.Sync: {states: 1<<trace.BlockedChanSend | 1<<trace.BlockedChanReceive | 1<<trace.BlockedSelect |
		1<<trace.BlockedSync | 1<<trace.BlockedCond | 1<<trace.BlockedSynctest},
	profile.Syscall: {states: trace.StatesWhere(trace.State.InSyscall)},
	profile.Sched:   {states: 1 << trace.Runnable, blamesWaker: true},
	profile.CPU:     {usesSamples: true},
	profile.Wall:    {states: trace.StatesWhere(func(s trace.State) bool { return s != trace.NotExist }), usesSamples: true},
}

// ErrNoCPUSamples says that a trace was recorded with the CPU profiler off.
var ErrNoCPUSamples = errors.New("the trace has no CPU samples: the CPU profiler was off, or the program hardly used the CPU\n" +
	"Try -type wall; 'goscope run' records samples")

// Profile makes a profile from a trace. Filtering by task or region takes two passes.
func Profile(ctx context.Context, src trace.Source, opts ProfileOptions) (*profile.Profile, error) {
	if opts.Type == profile.Critical {
		return pathProfile(ctx, src, opts)
	}
	opts.Window = opts.Window.bounded()
	chosen, err := survey(ctx, src, &opts)
	if err != nil {
		return nil, err
	}
	var booked *stackTime
	var sampled anySample
	info, window, err := read(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		booked = &stackTime{
			window: opts.Window, kind: profileKinds[opts.Type], origins: newOrigins(),
			live: make([]whereabouts, 1), totals: charges{},
		}
		if chosen != nil {
			booked.annotations = newAnnotations(&Options{Window: opts.Window, Top: 1})
			booked.annotations.scope = new(*chosen)
		}
		return []trace.Consumer{booked, &sampled}
	})
	if err != nil {
		return nil, err
	}
	p := &profile.Profile{
		Type: opts.Type, Measure: profile.Time(opts.Type), Duration: window.Length(), Period: samplePeriod(opts.CPUHz), Warnings: info.Warnings,
	}
	if !info.Start.IsZero() {
		p.Start = info.Start.Add(window.From)
	}
	switch {
	case opts.Type == profile.CPU && !bool(sampled):
		return nil, ErrNoCPUSamples
	case opts.Type == profile.Wall && !bool(sampled):
		p.Warnings = append(p.Warnings, "the trace has no CPU samples, so running time is placed roughly, by where goroutines were preempted or stopped")
	}
	byGroup, err := booked.byGroup(&opts)
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		p.Samples = append(p.Samples, samplesOf(p, group, byGroup[group], info.Symbols)...)
	}
	if !opts.Runtime && opts.Filter.Group == "" {
		p.Samples = slices.DeleteFunc(p.Samples, func(s profile.Sample) bool { return s.Stack.IsProfilers() })
	}
	return p, err
}

func pathProfile(ctx context.Context, src trace.Source, opts ProfileOptions) (*profile.Profile, error) {
	if opts.Filter != (Filter{}) {
		return nil, errors.New("the critical path crosses groups, tasks and regions, so it cannot be cut to one\nTry 'goscope report -task NAME' or '-task-id N'")
	}
	s, err := Summarize(ctx, src, Options{Read: opts.Read, Window: opts.Window, Top: 1, CPUHz: opts.CPUHz})
	if err != nil {
		return nil, err
	}
	if s.Path == nil {
		return nil, errors.New(s.Warnings[len(s.Warnings)-1])
	}
	p := s.Path.Profile()
	p.Warnings = s.Warnings
	return p, nil
}

func samplePeriod(hz int) time.Duration { return time.Second / time.Duration(cmp.Or(hz, 100)) }

type anySample bool

func (a *anySample) Consume(c *trace.Chunk) {
	*a = *a || anySample(c.Has(trace.Kinds(trace.CPUSample)))
}

// survey makes the first pass that a filter by task or region needs.
func survey(ctx context.Context, src trace.Source, opts *ProfileOptions) (*scope, error) {
	if opts.Filter.Task == "" && opts.Filter.Region == "" {
		return nil, nil
	}
	var a *annotations
	info, _, err := read(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		a = newAnnotations(&Options{Window: opts.Window, Top: 1})
		a.scope = &scope{window: opts.Window, surveying: true, handedOn: taskSet{}, pooled: taskSet{}, olderRegions: map[uint64][]trace.NameID{}}
		return []trace.Consumer{a}
	})
	if err != nil {
		return nil, err
	}
	s := a.scope
	s.surveying = false
	s.tasks, err = chooseAnnotations("task", opts.Filter.Task, a.taskTotals, info.Symbols)
	if err != nil {
		return nil, err
	}
	s.regions, err = chooseAnnotations("region", opts.Filter.Region, a.regionTotals, info.Symbols)
	return s, err
}

func chooseAnnotations(kind, want string, byName []*annotationTotals, symbols trace.Symbols) (map[trace.NameID]bool, error) {
	if want == "" {
		return nil, nil
	}
	var ids []trace.NameID
	for id, totals := range byName {
		if totals != nil && trace.NameID(id) != olderName {
			ids = append(ids, trace.NameID(id))
		}
	}
	err := keepNamed(&ids, kind, want, symbols.Name)
	chosen := map[trace.NameID]bool{}
	for _, id := range ids {
		chosen[id] = true
	}
	return chosen, err
}

// byGroup returns the charges of the groups that the options choose.
func (a *stackTime) byGroup(opts *ProfileOptions) (map[string][]heldCharge, error) {
	names := a.origins.groupNames()
	groups := slices.Compact(slices.Sorted(slices.Values(names)))
	if err := keepNamed(&groups, "goroutine group", opts.Filter.Group, func(name string) string { return name }); err != nil {
		return nil, err
	}
	if !opts.Runtime && opts.Type != profile.CPU && opts.Filter.Group == "" {
		groups = slices.DeleteFunc(groups, stack.StartsRuntimeGoroutine)
	}
	byGroup := map[string][]heldCharge{}
	for c, total := range a.totals {
		if _, chosen := slices.BinarySearch(groups, names[c.origin]); chosen {
			byGroup[names[c.origin]] = append(byGroup[names[c.origin]], heldCharge{c, *total})
		}
	}
	return byGroup, nil
}

func samplesOf(p *profile.Profile, group string, booked []heldCharge, symbols trace.Symbols) []profile.Sample {
	slices.SortFunc(booked, func(a, b heldCharge) int {
		return cmp.Or(cmp.Compare(a.stack, b.stack), cmp.Compare(a.endStack, b.endStack), cmp.Compare(a.state, b.state),
			cmp.Compare(a.origin, b.origin), cmp.Compare(a.time, b.time))
	})
	if p.Type == profile.Wall {
		placeRunningTime(booked, p.Period)
	}
	var samples []profile.Sample
	for _, c := range booked {
		sample := profile.Sample{Stack: framesOf(c.charge, symbols), Count: c.count, Value: int64(c.time), Group: group, State: c.state.String(), OnCPU: c.state.Executing()}
		if p.Type == profile.CPU {
			sample.Value, sample.State, sample.OnCPU = c.count*int64(p.Period), "", true
		}
		sample.Stack = slices.DeleteFunc(sample.Stack, func(f stack.Frame) bool { return f.Func == "" })
		if len(sample.Stack) == 0 {
			sample.Stack = stack.Stack{{Func: fmt.Sprintf("%s %s", profile.NoStack, group)}}
		}
		// The program waits while the recorder flushes at its exit.
		flushing := slices.ContainsFunc(sample.Stack, func(f stack.Frame) bool { return f.Func == "runtime.goscopeFinish" })
		if sample.Value > 0 && (!flushing || p.Type == profile.Wall) {
			samples = append(samples, sample)
		}
	}
	return samples
}
