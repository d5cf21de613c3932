// Package profiles books the time of a trace to stacks.
package profiles

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Options choose a profile and what it covers.
type Options struct {
	Read   trace.Options
	Window trace.Window
	Type   profile.Type
	Filter filter.Names
	// Runtime includes the runtime's goroutines. A CPU profile always does, but for a profiler's work.
	Runtime bool
	// CPUHz is the rate of the CPU samples, or 0 for Go's default. A trace does not say.
	CPUHz int
	// Whole has seen all of the trace. It is needed if Read has an index.
	Whole *groups.Grouper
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
	profile.Wall: {states: trace.StatesWhere(func(s trace.State) bool { return s != trace.NotExist }),
		usesSamples: true},
}

// ErrNoCPUSamples says that a trace was recorded with the CPU profiler off.
var ErrNoCPUSamples = errors.New("the trace has no CPU samples: " +
	"the CPU profiler was off, or the program hardly used the CPU\n" +
	"Try -type wall; 'goscope run' records samples")

// Make makes any profile from a trace but that of the critical path. Filtering by task or region takes two passes.
func Make(ctx context.Context, src trace.Source, opts Options) (*profile.Profile, error) {
	opts.Window = opts.Window.Bounded()
	makeScope, err := scopes(ctx, src, &opts)
	if err != nil {
		return nil, err
	}
	var booked *stackTime
	info, window, err := trace.ReadWindow(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		booked = &stackTime{
			window: opts.Window, kind: profileKinds[opts.Type], origins: groups.NewGrouper(),
			scope: makeScope(), live: make([]goroutine, 1),
		}
		return []trace.Consumer{booked}
	})
	if err != nil {
		return nil, err
	}
	if opts.Whole != nil {
		booked.origins.Adopt(opts.Whole)
	}
	p := &profile.Profile{
		Type: opts.Type, Measure: profile.Time(opts.Type), Duration: window.Length(),
		Period: tally.SamplePeriod(opts.CPUHz), Warnings: info.Warnings,
	}
	if !info.Start.IsZero() {
		p.Start = info.Start.Add(window.From)
	}
	switch {
	case opts.Type == profile.CPU && !booked.sampled:
		return nil, ErrNoCPUSamples
	case opts.Type == profile.Wall && !booked.sampled:
		p.Warnings = append(p.Warnings, "the trace has no CPU samples, "+
			"so running time is placed roughly, by where goroutines were preempted or stopped")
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
func (a *stackTime) chosenGroups(opts *Options) (map[string][]tally.Booked, error) {
	names := a.origins.Names()
	wanted := slices.Compact(slices.Sorted(slices.Values(names)))
	if err := filter.Keep(&wanted, "goroutine group", opts.Filter.Group,
		func(name string) string { return name }); err != nil {
		return nil, err
	}
	if !opts.Runtime && opts.Type != profile.CPU && opts.Filter.Group == "" {
		wanted = slices.DeleteFunc(wanted, stack.StartsRuntimeGoroutine)
	}
	byGroup := map[string][]tally.Booked{}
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

func samplesOf(p *profile.Profile, group string, booked []tally.Booked, symbols trace.Symbols) []profile.Sample {
	slices.SortFunc(booked, func(a, b tally.Booked) int {
		return cmp.Or(a.Compare(b.Charge), cmp.Compare(a.Time, b.Time), cmp.Compare(a.Count, b.Count))
	})
	if p.Type == profile.Wall {
		tally.PlaceRunningTime(booked, p.Period)
	}
	var samples []profile.Sample
	for _, c := range booked {
		sample := profile.Sample{
			Stack: c.Frames(symbols).Named(profile.NoStack + " " + group), Count: c.Count, Value: int64(c.Time),
			Group: group, State: c.State.String(), OnCPU: c.State.Executing(),
		}
		if p.Type == profile.CPU {
			sample.Value, sample.State, sample.OnCPU = c.Count*int64(p.Period), "", true
		}
		// The program waits while the recorder flushes at its exit.
		flushing := sample.Stack.Has("runtime.goscopeFinish")
		if sample.Value > 0 && (!flushing || p.Type == profile.Wall) {
			samples = append(samples, sample)
		}
	}
	return samples
}
