// Package verdict says why a program is slow. It accounts for the time that a
// person waits for, lets each detector propose what accounts for some of it, and
// ranks the proposals by what a fix would save. docs/reference/findings.md has the method.
package verdict

import (
	"slices"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/format/recording"
)

// Input is all that is known of one recording.
type Input struct {
	Trace    *analysis.Summary // nil without a trace
	Digest   *digest.Digest
	Manifest *recording.Manifest // may be nil
	// Windowed says that only a part of the trace was asked for.
	Windowed bool
	// Name is how a command line names the recording.
	Name string
	// Source may sharpen the wording of a finding, and decides none.
	Source source.Finder
}

// Verdict is what the time went on, and what to do about it.
type Verdict struct {
	// Answer is nil if no time was recorded, as in a lone dump.
	Answer   *Answer   `json:"answer,omitempty"`
	Findings []Finding `json:"findings,omitzero"`
	// Blind are the problems that the input could not show.
	Blind []ID `json:"-"`
}

// detector proposes one mechanism, wherever it sees it and however small it is.
type detector struct {
	id      ID
	propose func(*facts) []candidate
	// sees reports whether the input has the data that the detector reads.
	sees func(*facts) bool
}

// detectors go from the particular to the general, which settles who is the cause where two account for the same time.
var detectors = []detector{
	{HungTest, hungTest, withTraceOrDump},
	{Deadlock, deadlock, withTraceOrDump},
	{GoroutineLeak, goroutineLeak, seesLeaks},
	{PileUp, pileUp, withTraceOrDump},
	{ForcedGC, forcedGC, withTrace},
	{MemoryLimit, memoryLimit, withTrace},
	{StopTheWorld, stopTheWorld, withTrace},
	{TinyGoroutines, tinyGoroutines, withTrace},
	{ConnectionChurn, inEachAccount(connectionChurn), withTrace},
	{LockContention, lockContention, seesLocks},
	{SlowDisk, inEachAccount(slowDisk), withTrace},
	{PoolExhausted, poolExhausted, withTrace},
	{ChannelBottleneck, channelBottleneck, withTrace},
	{Stall, inEachAccount(stall), withTrace},
	{RepeatedCalls, repeatedCalls, withTrace},
	{NetworkWait, networkWait, withTrace},
	{GCPressure, gcPressure, withTraceOrMetrics},
	{SyscallHeavy, inEachAccount(syscallHeavy), withTrace},
	{SchedulerLatency, schedulerLatency, withTrace},
	{HeapGrowth, heapGrowth, withTraceOrMetrics},
	{UnderusedCores, underusedCores, withTrace},
	{CPUStarved, cpuStarved, seesCPUTime},
	{CPUHotspot, inEachAccount(cpuHotspot), seesComputing},
}

func withTrace(f *facts) bool          { return f.Trace != nil }
func withTraceOrDump(f *facts) bool    { return withTrace(f) || f.Digest.Stacks != nil }
func withTraceOrMetrics(f *facts) bool { return withTrace(f) || f.Digest.Metrics != nil }

func inEachAccount(propose func(*facts, *account) []candidate) func(*facts) []candidate {
	return func(f *facts) (all []candidate) {
		for _, a := range f.accounts {
			all = append(all, propose(f, a)...)
		}
		return accounted(all)
	}
}

// accounted marks the candidates of a detector that reads the accounts.
func accounted(candidates []candidate) []candidate {
	for i := range candidates {
		candidates[i].isAccounted = true
	}
	return candidates
}

// IDs lists every problem that there is a detector for.
func IDs() []ID {
	ids := make([]ID, len(detectors))
	for i, d := range detectors {
		ids[i] = d.id
	}
	slices.Sort(ids)
	return ids
}

// Of returns the verdict on a recording.
func Of(in Input) Verdict {
	f := factsOf(in)
	var candidates []*candidate
	var blind []ID
	for _, d := range detectors {
		if !d.sees(f) {
			blind = append(blind, d.id)
		}
		for _, c := range d.propose(f) {
			c.ID = d.id
			candidates = append(candidates, &c)
		}
	}
	slices.Sort(blind)
	return Verdict{Answer: f.answer(), Findings: f.rank(candidates), Blind: blind}
}
