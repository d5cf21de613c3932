// Package digest sums up a recording's profiles, goroutine dump and metrics,
// and says how far they and the trace can be trusted.
package digest

import (
	"context"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// Digest is the model behind the report of all but the trace. docs/reference/json.md documents its fields.
type Digest struct {
	Caveats      []Caveat         `json:"caveats"`
	CPUProfile   *Functions       `json:"cpu_profile,omitempty"`
	OtherProfile *Functions       `json:"other_profile,omitempty"`
	Memory       *Memory          `json:"memory,omitempty"`
	Contention   *Contention      `json:"contention,omitempty"`
	Stacks       *Stacks          `json:"stacks,omitempty"`
	Leaks        *Stacks          `json:"leaks,omitempty"`
	Metrics      *metrics.Summary `json:"metrics,omitempty"`
	Perf         *perf.Summary    `json:"perf,omitempty"`
	*Traced                       // nil without -calls

	CPUUse *CPUUse  `json:"-"`
	Whole  Profiles `json:"-"`
	// Dump is what Stacks sums up.
	Dump *dump.Dump `json:"-"`

	// Failures name the files that could not be read, and Warnings what else is missing.
	Failures []error  `json:"-"`
	Warnings []string `json:"-"`
	// Incomplete says that a file, or part of one, is known to be lost.
	Incomplete bool `json:"-"`
}

// Profiles are those that findings are made from, with all their stacks. Each may be nil.
type Profiles struct {
	CPU, Allocated, InUse, LockHolders *profile.Profile
}

// Options choose what a digest has.
type Options struct {
	Top int
	// TraceOnly leaves out the profiles and metrics, which cannot be cut to a window.
	TraceOnly bool
}

type digester struct {
	*Digest
	Options
	compiler       *compiler.Compiler
	recording      *recording.Recording
	trace          *analysis.Summary // may be nil
	bytesPerSample int64
}

// Of digests a recording, given the summary of its trace if it has one.
// The compiler gives notes where the source is at hand. Recordings that share one share its builds.
func Of(
	ctx context.Context, r *recording.Recording, trace *analysis.Summary, notes *compiler.Compiler, opts Options,
) *Digest {
	d := &digester{Digest: &Digest{Caveats: []Caveat{}}, Options: opts, compiler: notes, recording: r, trace: trace}
	d.Incomplete = len(r.Lacks) > 0 || r.Manifest != nil && len(r.Manifest.Unfetched()) > 0
	notes.Source, notes.Failure = source.Finder{Built: r.Built()}, nil
	if !opts.TraceOnly {
		d.readMetrics()
		d.readCPU(ctx)
		d.readMemory(ctx)
		d.readContention()
		d.readStacks()
		d.readCalls()
	}
	d.checkCPU()
	if notes.Failure != nil {
		d.Warnings = append(d.Warnings, notes.Failure.Error())
	}
	return d.Digest
}

// Empty reports whether nothing was there to read.
func (d *Digest) Empty() bool {
	return d.CPUProfile == nil && d.OtherProfile == nil && d.Memory == nil && d.Contention == nil && d.Stacks == nil &&
		d.Leaks == nil && d.Metrics == nil &&
		d.Traced == nil && d.Perf == nil
}

func (d *digester) note(err error) {
	if err != nil {
		d.Failures = append(d.Failures, err)
	}
}

func (d *digester) readMetrics() {
	var err error
	d.Metrics, err = d.recording.Metrics()
	d.note(err)
	if d.Metrics != nil && d.Metrics.Warning != "" {
		d.Warnings = append(d.Warnings, d.Metrics.Warning)
	}
}

func (d *digester) file(kind recording.FileKind) *profile.File {
	file, err := d.recording.Profile(kind)
	d.note(err)
	return file
}

// view returns one measure of a file, or nil if there is no file.
func (d *digester) view(file *profile.File, t profile.Type, measure string) *profile.Profile {
	if file == nil {
		return nil
	}
	p, err := file.Profile(t, measure)
	d.note(err)
	if p != nil {
		d.checkProfile(file, p)
	}
	return p
}

// Span says what time a profile covers: its duration, or if that is absent, all since the process started.
type Span struct {
	Duration time.Duration `json:"duration_ns,omitempty"`
}
