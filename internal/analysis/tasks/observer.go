package tasks

import (
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Observer is told what a Tracker finds, as it happens.
type Observer interface {
	// Works says that a goroutine takes up a role (+1) in a task or region, or gives it up (-1).
	// Only a region has a name here, since that of a request shows as it ends.
	Works(g slab.Slot, as Role, task trace.TaskID, region trace.NameID, now trace.Time, change int)
	// Closed is given each task and region that ends, or that the trace leaves open.
	Closed(*Record)
}

// Role is the way in which a goroutine works for a task, or is in a region.
type Role uint8

// The roles. The first three are those of goroutines that contribute to a task.
const (
	certain        Role = iota // in one of the task's regions, or started in one
	Helper                     // started by the owner outside them, or by another helper
	helperInRegion             // the part of a helper's time that is certain
	Owner                      // it began the task
	InRegion                   // of any task or none
)

// Record is a task or region that has closed. It is reused once an Observer has seen it.
type Record struct {
	IsTask       bool
	Name         trace.NameID
	Task, parent trace.TaskID
	Region       RegionID
	Goroutine    uint64
	Stack        trace.StackID // where it began
	Start, End   trace.Time
	// Older says that it began before the trace, and complete that both of its ends are in it.
	Older, Complete bool
	// Event is the index, in the chunk at hand, of the event that ended a complete one.
	Event int
	// HandedOn says that another goroutine than its owner ended a task, and Pooled that its helpers were a pool.
	HandedOn, Pooled bool
	States           *tally.Sparse // nil for an older one

	// Request is empty unless the task stands for one. Handler is 0 if it did not show.
	Request trace.Request
	Handler trace.FrameID
	Trips   []RoundTrips

	logs     []taskLog
	messages []byte
	moreLogs int
}

// olderName stands for the name of a task that began before the trace: only its
// beginning carries the real one.
const olderName = trace.NameID(trace.MaxNames + 1000)

// NameOf returns the text of a record's Name.
func NameOf(name trace.NameID, symbols trace.Symbols) string {
	if name == olderName {
		return "(began before the trace)"
	}
	return symbols.Name(name)
}

// Within returns a copy to keep. One that reaches out of the window is cut to it, and incomplete.
func (in *Record) Within(window trace.Window) Record {
	kept := *in
	kept.Trips = nil
	kept.Complete = in.Complete && window.Holds(in.Start, in.End)
	kept.Start, kept.End = window.Clamp(in.Start), window.Clamp(in.End)
	kept.logs, kept.messages = slices.Clone(in.logs), slices.Clone(in.messages)
	if kept.Complete {
		kept.States = new(tally.Sparse)
		kept.States.Set(in.States)
	}
	return kept
}
