package viewer

import (
	"context"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/report"
)

// Analyses are those behind the commands, so that the page shows the same figures.
type Analyses interface {
	Report(context.Context, *recording.Recording, ReportRequest) (*report.Report, error)
	Profile(context.Context, *recording.Recording, ProfileRequest) (*profile.Profile, error)
	Compare(ctx context.Context, older, newer *recording.Recording, t profile.Type) (*compare.Comparison, error)
}

// ReportRequest chooses a report. Its zero value is the whole of one.
type ReportRequest struct {
	Window analysis.Window
	Task   trace.TaskID
	// MMU lists what the curve counts, with commas, or is "" for the default.
	MMU   string
	Trail bool
}

// ProfileRequest chooses a profile.
type ProfileRequest struct {
	Type   profile.Type
	Window analysis.Window
	Filter analysis.Filter
}

// Subject is a recording to show.
type Subject struct {
	*recording.Recording
	// Older, if set, is what its flame graphs are compared with.
	Older *recording.Recording
}

// profileTypes lists those that a report shows the recording to have.
func profileTypes(r *report.Report, lone profile.Type) []profile.Type {
	if lone != "" && lone != profile.Heap && lone != profile.Allocs {
		return []profile.Type{lone}
	}
	hasTrace, memory, contention := r.Summary != nil, r.Memory, r.Contention
	has := map[profile.Type]bool{
		profile.CPU:  r.CPUProfile != nil || hasTrace && r.CPU != nil,
		profile.Wall: hasTrace, profile.Critical: hasTrace && r.Path != nil, profile.Net: hasTrace, profile.Sync: hasTrace, profile.Syscall: hasTrace, profile.Sched: hasTrace,
		profile.Allocs: memory != nil && memory.Allocated != nil, profile.Heap: memory != nil && memory.InUse != nil,
		profile.Block: contention != nil && contention.OtherWaiters != nil, profile.Mutex: contention != nil && contention.LockHolders != nil,
		profile.Goroutine: r.Stacks != nil, profile.Leak: r.Leaks != nil, profile.Calls: r.Traced != nil,
	}
	types := []profile.Type{}
	for _, t := range []profile.Type{profile.CPU, profile.Wall, profile.Critical, profile.Calls, profile.Allocs, profile.Heap, profile.Sync, profile.Net, profile.Syscall,
		profile.Sched, profile.Block, profile.Mutex, profile.Goroutine, profile.Leak} {
		if has[t] {
			types = append(types, t)
		}
	}
	return types
}
