package compare

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/verdict"
)

// Input is all that is known of one side.
type Input struct {
	Path     string
	Manifest recording.Manifest // zero if there is none
	// LoneType is set if the input is a single profile or dump.
	LoneType profile.Type
	// Findings is nil if none were looked for.
	Findings []verdict.Finding
	// IsServer says that the answer is about requests.
	IsServer bool
	Trace    *analysis.Summary // nil without a trace
	Digest   digest.Digest
	Profiles map[profile.Type]*profile.Profile
}

// tasks leaves out tests, the requests that a job makes to itself, and streams, whose length is no latency.
func (in *Input) tasks() []annotation.Annotation {
	if in.Trace == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Trace.Tasks), func(a annotation.Annotation) bool {
		return a.Kind == annotation.KindTest || a.Kind != "" && (!in.IsServer || a.Streams)
	})
}

// Coverage says how much of a program's life an input holds.
type Coverage string

// The kinds of coverage.
const (
	WholeRun Coverage = "run"     // the program ended when its work did
	Window   Coverage = "window"  // someone chose when to stop
	Unknown  Coverage = "unknown" // a bare file may be either
)

// Side describes an input.
type Side struct {
	Path      string        `json:"path"`
	Service   string        `json:"service,omitempty"`
	GoVersion string        `json:"go_version,omitempty"`
	Covers    Coverage      `json:"covers"`
	Duration  time.Duration `json:"duration_ns,omitempty"`
	// Runs is how many recordings the means are of, if several. The other fields are those of the first.
	Runs int `json:"runs,omitempty"`
	// Tasks is how many were completed of the task that the basis counts.
	Tasks int64 `json:"tasks,omitempty"`

	Exit recording.Exit `json:"-"`
	// Unfinished is that of the manifest. PartialTrace says that the trace misses any of the recording.
	HasManifest, Unfinished, PartialTrace bool `json:"-"`
	// Incomplete is that of the digest.
	Incomplete bool `json:"-"`
	// Execed is that of the manifest. RanNoTest marks a test binary whose patterns matched nothing.
	Execed, RanNoTest bool `json:"-"`
}

func (in *Input) side() Side {
	m := &in.Manifest
	return Side{
		Path: in.Path, Service: m.Service, GoVersion: m.GoVersion, Covers: in.coverage(), Duration: in.length(),
		Exit: m.Exit, HasManifest: !m.Start.IsZero(), Unfinished: m.Unfinished(),
		PartialTrace: in.Trace != nil && in.Trace.Trace.Partial, Incomplete: in.Digest.Incomplete,
		Execed: m.Execed(), RanNoTest: in.ranNoTest(),
	}
}

// Failed reports whether the program crashed, or exited with a status other than 0.
func (s Side) Failed() bool { return s.Exit.Failed() }

func (in *Input) coverage() Coverage {
	m := in.Manifest
	cutShort := slices.Contains([]recording.ExitReason{"", recording.ExitDuration, recording.ExitSignal}, m.Exit.Reason)
	switch {
	case m.Producer == recording.ByRun && !cutShort:
		return WholeRun
	case m.Producer != "" || in.wasFetched():
		return Window
	}
	return Unknown
}

// wasFetched looks for signs that a bare file came from net/http/pprof with ?seconds.
func (in *Input) wasFetched() bool {
	if in.Trace != nil {
		servesProfiles := func(g groups.Group) bool { return strings.HasPrefix(g.Name, "net/http/pprof.") }
		return slices.ContainsFunc(in.Trace.Groups, servesProfiles)
	}
	// Only there do the cumulative profiles get a duration.
	return slices.Contains([]profile.Type{profile.Allocs, profile.Block, profile.Mutex}, in.LoneType) && in.length() > 0
}

// length is the wall time that the input covers, or 0.
func (in *Input) length() time.Duration {
	if in.Trace != nil && !in.traceIsPartial() {
		return in.Trace.Trace.Duration
	}
	length := in.Manifest.Length()
	if m := in.Digest.Metrics; m != nil {
		length = cmp.Or(length, m.Duration)
	}
	for _, t := range []profile.Type{profile.CPU, in.LoneType} {
		if p := in.Profiles[t]; p != nil {
			length = cmp.Or(length, p.Duration)
		}
	}
	return length
}

// traceIsPartial reports whether the trace stops well before the recording does.
func (in *Input) traceIsPartial() bool {
	return in.Trace != nil && in.Trace.Trace.Partial && in.Trace.Trace.Duration < in.Manifest.Length()*9/10
}

// spanOf is the wall time that a profile covers, or 0 if that is not known.
func (in *Input) spanOf(p *profile.Profile) time.Duration {
	if p.Duration == 0 && in.Manifest.Producer == recording.ByRun {
		return in.length() // the process started with the recording
	}
	return p.Duration
}

func (in *Input) kind() string {
	switch {
	case in.LoneType == profile.Other && in.Digest.OtherProfile != nil:
		return "a profile of " + in.Digest.OtherProfile.Measure
	case in.LoneType != "":
		return "a profile of type " + string(in.LoneType)
	case in.Manifest.Format == 0 && in.Digest.Empty():
		return "an execution trace"
	case in.Manifest.Format == 0 && in.Trace == nil && len(in.Profiles) == 0:
		return "a file of metrics"
	}
	return "a recording"
}
