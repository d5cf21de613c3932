package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/recording"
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
}

// rule looks for one problem. Either function may be nil, and returns nil if all is well.
type rule struct {
	id           ID
	withTrace    func(*facts) *Finding
	withoutTrace func(*facts) *Finding
	// explains lists the findings that this problem brings about.
	explains []ID
}

// rules has each cause before its symptoms.
var rules = []rule{
	{Deadlock, deadlock, deadlockInDump, []ID{LockContention, ChannelBottleneck, GoroutineLeak, Stall}},
	{CPUStarved, cpuStarved, nil, nil},
	{ForcedGC, forcedGC, nil, []ID{GCPressure, SchedulerLatency, NetworkWait, UnderusedCores}},
	{MemoryLimit, memoryLimit, nil, []ID{GCPressure, SchedulerLatency, LockContention, NetworkWait, UnderusedCores}},
	{StopTheWorld, stopTheWorld, nil, []ID{SchedulerLatency, LockContention, ChannelBottleneck, NetworkWait, UnderusedCores}},
	{TinyGoroutines, tinyGoroutines, nil, []ID{GCPressure, SchedulerLatency, LockContention, ChannelBottleneck, HeapGrowth, UnderusedCores}},
	{GoroutineLeak, goroutineLeak, leakInProfile, []ID{HeapGrowth}},
	{GCPressure, gcPressure, gcInMetrics, []ID{SchedulerLatency, NetworkWait, UnderusedCores}},
	{SyscallHeavy, syscallHeavy, nil, []ID{UnderusedCores}},
	{LockContention, lockContention, lockInProfile, []ID{ChannelBottleneck, NetworkWait, Stall, UnderusedCores}},
	{SchedulerLatency, schedulerLatency, nil, []ID{NetworkWait, Stall}},
	{ChannelBottleneck, channelBottleneck, nil, []ID{NetworkWait, Stall, UnderusedCores}},
	{Stall, stall, nil, []ID{NetworkWait}},
	{NetworkWait, networkWait, nil, nil},
	{HeapGrowth, heapGrowth, heapInMetrics, nil},
	{UnderusedCores, underusedCores, nil, nil},
}

// IDs lists every problem that there is a rule for.
func IDs() []ID {
	ids := make([]ID, len(rules))
	for i, r := range rules {
		ids[i] = r.id
	}
	slices.Sort(ids)
	return ids
}

// Of returns the findings, worst first.
func Of(in Input) []Finding {
	f, findings := factsOf(in), []Finding{}
	explains := map[ID][]ID{}
	for _, r := range rules {
		look := r.withTrace
		if in.Trace == nil {
			look = r.withoutTrace
		}
		if look == nil {
			continue
		}
		found := look(f)
		if found == nil {
			continue
		}
		found.ID, found.Severity, explains[r.id] = r.id, cmp.Or(found.Severity, f.severity(found.Cost)), r.explains
		if i := slices.IndexFunc(findings, func(cause Finding) bool {
			return slices.Contains(explains[cause.ID], r.id) && accountsFor(&cause, found)
		}); i >= 0 {
			findings[i].Symptoms = append(findings[i].Symptoms, *found)
		} else {
			findings = append(findings, *found)
		}
	}
	return ranked(findings)
}

// accountsFor reports whether a cause is large enough, and at the right time, to be behind a symptom.
func accountsFor(cause, symptom *Finding) bool {
	switch {
	case cause.CostKind == NoCost || symptom.CostKind == NoCost || cause.ID == Deadlock:
		return true
	case cause.CostKind == Latency:
		return cause.Cost >= symptom.Cost/2
	case symptom.CostKind == Latency:
		return cause.Severity == High
	}
	// What idle cores cost is only an upper bound, which grows with their number.
	share := time.Duration(3)
	if symptom.ID == UnderusedCores {
		share = 10
	}
	return cause.Cost >= symptom.Cost/share && (cause.From == nil || symptom.From == nil || *cause.From < *symptom.To && *symptom.From < *cause.To)
}

var severityRank = map[Severity]int{High: 0, Medium: 1, Low: 2}

// ranked orders findings by cost. One without a cost goes before the first that is less severe.
func ranked(findings []Finding) []Finding {
	costless := func(f Finding) bool { return f.Cost == 0 }
	list := slices.DeleteFunc(slices.Clone(findings), costless)
	slices.SortStableFunc(list, func(a, b Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	for _, f := range findings {
		if costless(f) {
			i := slices.IndexFunc(list, func(other Finding) bool { return severityRank[other.Severity] > severityRank[f.Severity] })
			if i < 0 {
				i = len(list)
			}
			list = slices.Insert(list, i, f)
		}
	}
	// A program that never ends has lost more than the trace can show.
	if i := slices.IndexFunc(list, func(f Finding) bool { return f.ID == Deadlock }); i > 0 {
		list = slices.Concat(list[i:i+1], list[:i], list[i+1:])
	}
	return list
}

// Matching returns the ids, among those given, that are found, as a cause or as a symptom.
func Matching(findings []Finding, ids []ID) (found []ID) {
	for _, f := range findings {
		if slices.Contains(ids, f.ID) {
			found = append(found, f.ID)
		}
		found = append(found, Matching(f.Symptoms, ids)...)
	}
	return found
}

// Blind returns the problems that the input could not show, for want of the data that their rules read.
func Blind(in Input) (ids []ID) {
	d := in.Digest
	canShow := map[ID]bool{
		Deadlock: d.Stacks != nil, GoroutineLeak: factsOf(in).hasLeakProof(), GCPressure: d.Metrics != nil, HeapGrowth: d.Metrics != nil,
		LockContention: d.Contention != nil && d.Contention.LockHolders != nil && d.Contention.LockHolders.Duration > 0,
	}
	for _, id := range IDs() {
		if in.Trace == nil && !canShow[id] || id == CPUStarved && d.CPUUse == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
