package perf

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Profile returns an event's samples, labelled with their thread and the kind of code that they hit.
func (d *Data) Profile(e *Event) *profile.Profile {
	p := &profile.Profile{Type: profile.Perf, Measure: e.Measure(), Duration: d.duration}
	type labelKey struct {
		thread
		code code
	}
	labels := map[labelKey]map[string][]string{}
	for _, s := range e.samples {
		key := labelKey{s.thread, s.code()}
		if labels[key] == nil {
			labels[key] = map[string][]string{
				"comm": {s.name}, "tid": {strconv.Itoa(s.tid)}, "code": {string(key.code)},
			}
			if s.pid != unknownPID {
				labels[key]["pid"] = []string{strconv.Itoa(s.pid)}
			}
		}
		frames := make(stack.Stack, max(1, len(s.stack)))
		frames[0].Func = profile.NoStack
		for i, f := range s.stack {
			frames[i].Func = f.name
		}
		p.Samples = append(p.Samples, profile.Sample{
			Stack: frames, Value: s.value, Count: s.count, Labels: labels[key], OnCPU: true,
		})
	}
	return p
}

// code returns the kind of code that a sample hit.
func (s *sample) code() code {
	for i, f := range s.stack {
		if f.code != vdsoCode && (i == 0 || f.code != unnamedCode) {
			return f.code
		}
	}
	return unnamedCode
}

// Caveat is a reason to trust an event's figures less.
type Caveat struct {
	ID, Text string
}

// deepestStack is the default of kernel.perf_event_max_stack.
const deepestStack = 127

// Caveats returns those of an event.
func (d *Data) Caveats(e *Event) (caveats []Caveat) {
	add := func(id, format string, args ...any) {
		caveats = append(caveats, Caveat{id, fmt.Sprintf(format, args...)})
	}
	var total, unnamed, unnamedKernel, deep, orphaned int64
	for _, s := range e.samples {
		total += s.value
		switch {
		case len(s.stack) == 0:
		case s.stack[0].code == unnamedCode:
			unnamed += s.value
		case s.stack[0].code == kernelCode && !s.stack[0].named:
			unnamedKernel += s.value
		}
		if len(s.stack) >= deepestStack {
			deep += s.value
		}
		if d.goThreads[s.tid] && s.code() == cCode && s.goCaller() == noGoCaller {
			orphaned += s.value
		}
	}
	if _, kernel := e.sees(); !kernel {
		add("perf-user-only", "perf sampled %s in user mode only, so the kernel's part is missing; "+
			"record as root, or with kernel.perf_event_paranoid at 1", e.base())
	}
	if !e.hasCallers && slices.ContainsFunc(e.samples, func(s *sample) bool { return len(s.stack) > 0 }) {
		add("perf-no-call-graph", "perf recorded no callers; give 'perf record' the flag -g")
	}
	if unnamed > total/5 {
		add("perf-no-symbols", "%s of %s is in code with no names: its binary was stripped (go run and go test do "+
			"that), or was gone when 'perf script' ran",
			units.Share(unnamed, total), e.Name)
	}
	if unnamedKernel > total/20 {
		add("perf-no-kernel-symbols", "%s of %s is in kernel code with no names; "+
			"run 'perf script' as root on the machine that recorded it",
			units.Share(unnamedKernel, total), e.Name)
	}
	if e.hasCallers && orphaned > total/20 {
		add("perf-lost-callers", "%s of %s is in C code whose Go caller perf could not find, so that caller gets "+
			"too little; "+
			"build the C code with -fno-omit-frame-pointer", units.Share(orphaned, total), e.Name)
	}
	if deep > total/100 {
		add("perf-truncated-stacks", "%s of %s has stacks as deep as perf keeps by default, so their outer callers "+
			"may get too little; raise kernel.perf_event_max_stack",
			units.Share(deep, total), e.Name)
	}
	return caveats
}
