package analysis

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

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

// stackProfile makes any profile from a trace but that of the critical path. Filtering by task or region takes two passes.
func stackProfile(ctx context.Context, src trace.Source, opts ProfileOptions) (*profile.Profile, error) {
	opts.Window = opts.Window.bounded()
	makeScope, err := scopes(ctx, src, &opts)
	if err != nil {
		return nil, err
	}
	var booked *stackTime
	info, window, err := read(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		booked = &stackTime{
			window: opts.Window, kind: profileKinds[opts.Type], origins: newOrigins(),
			scope: makeScope(), live: make([]whereabouts, 1),
		}
		return []trace.Consumer{booked}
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
	case opts.Type == profile.CPU && !booked.sampled:
		return nil, ErrNoCPUSamples
	case opts.Type == profile.Wall && !booked.sampled:
		p.Warnings = append(p.Warnings, "the trace has no CPU samples, so running time is placed roughly, by where goroutines were preempted or stopped")
	}
	byGroup, err := booked.chosenGroups(&opts)
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		p.Samples = append(p.Samples, samplesOf(p, group, byGroup[group], info.Symbols)...)
	}
	if !opts.Runtime && opts.Filter.Group == "" {
		p.Samples = slices.DeleteFunc(p.Samples, func(s profile.Sample) bool { return s.Stack.IsProfilers() })
	}
	return p, err
}

// chosenGroups returns the charges of the groups that the options choose.
func (a *stackTime) chosenGroups(opts *ProfileOptions) (map[string][]heldCharge, error) {
	names := a.origins.groupNames()
	wanted := slices.Compact(slices.Sorted(slices.Values(names)))
	if err := keepNamed(&wanted, "goroutine group", opts.Filter.Group, func(name string) string { return name }); err != nil {
		return nil, err
	}
	if !opts.Runtime && opts.Type != profile.CPU && opts.Filter.Group == "" {
		wanted = slices.DeleteFunc(wanted, stack.StartsRuntimeGoroutine)
	}
	byGroup := map[string][]heldCharge{}
	for i, totals := range a.byGroup {
		if _, chosen := slices.BinarySearch(wanted, names[i]); !chosen {
			continue
		}
		for _, total := range totals {
			byGroup[names[i]] = append(byGroup[names[i]], *total)
		}
	}
	return byGroup, nil
}

func samplesOf(p *profile.Profile, group string, booked []heldCharge, symbols trace.Symbols) []profile.Sample {
	slices.SortFunc(booked, func(a, b heldCharge) int {
		return cmp.Or(a.Compare(b.charge), cmp.Compare(a.time, b.time), cmp.Compare(a.count, b.count))
	})
	if p.Type == profile.Wall {
		placeRunningTime(booked, p.Period)
	}
	var samples []profile.Sample
	for _, c := range booked {
		sample := profile.Sample{
			Stack: c.framesOf(symbols).Named(profile.NoStack + " " + group), Count: c.count, Value: int64(c.time),
			Group: group, State: c.state.String(), OnCPU: c.state.Executing(),
		}
		if p.Type == profile.CPU {
			sample.Value, sample.State, sample.OnCPU = c.count*int64(p.Period), "", true
		}
		// The program waits while the recorder flushes at its exit.
		flushing := sample.Stack.Has("runtime.goscopeFinish")
		if sample.Value > 0 && (!flushing || p.Type == profile.Wall) {
			samples = append(samples, sample)
		}
	}
	return samples
}
