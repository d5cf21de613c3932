// Package calls holds what the tracing profiler recorded: sums for every call
// of the chosen functions, and the longer calls one by one.
package calls

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// Sums is the file calls.json, which docs/reference/recording-format.md describes.
type Sums struct {
	// Probe is what recording one call cost. No time here includes it.
	Probe time.Duration `json:"probe_ns"`
	// KeptFrom is the duration from which every call was kept.
	KeptFrom time.Duration `json:"kept_from_ns"`
	Duration time.Duration `json:"duration_ns"`
	// Final is false for sums from while the program ran, which lack the time of the calls then under way.
	Final     bool       `json:"final"`
	Functions []Recorded `json:"functions"`
	Tree      []Node     `json:"tree"`
}

// Recorded is a function as the file has it.
type Recorded struct {
	ID uint32 `json:"id"`
	Function
	// SlowestStart is on the monotonic clock.
	SlowestStart     int64  `json:"slowest_start_ns,omitempty"`
	SlowestGoroutine uint64 `json:"slowest_goroutine,omitempty"`
}

// Function sums up a function's calls.
type Function struct {
	Func       string `json:"func"`
	File       string `json:"file"`
	Line       int64  `json:"line"`
	Count      int64  `json:"count"`
	Incomplete int64  `json:"incomplete"`
	// Total counts a recursive function's time once.
	Total time.Duration `json:"total_ns"`
	Self  time.Duration `json:"self_ns"`
	*States
	*Spread
}

// States divide a total. They need an execution trace.
type States struct {
	Exec      time.Duration `json:"exec_ns"`
	SchedWait time.Duration `json:"sched_wait_ns"`
	Syscall   time.Duration `json:"syscall_ns"`
	Blocked   time.Duration `json:"blocked_ns"`
}

// Spread describes the calls that returned.
type Spread struct {
	P50 time.Duration `json:"p50_ns"`
	P99 time.Duration `json:"p99_ns"`
	Max time.Duration `json:"max_ns"`
}

// Node is a function as reached by one path of calls.
type Node struct {
	// Parent is the index of an earlier node, or Root.
	Parent   int           `json:"parent"`
	Function uint32        `json:"function"`
	Count    int64         `json:"count"`
	Self     time.Duration `json:"self_ns"`
	Waited   time.Duration `json:"waited_ns,omitempty"` // a part of Self
}

// Root is the parent of the calls that no recorded function made.
const Root = -1

// One function stands for those that a full tree or table had no room for.
const (
	OthersID   = 0
	OthersName = "[more calls]"
)

// Parse reads calls.json.
func Parse(r io.Reader) (*Sums, error) {
	const maxSize = 256 << 20
	s := new(Sums)
	if err := json.NewDecoder(io.LimitReader(r, maxSize)).Decode(s); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for i := range s.Functions {
		f := &s.Functions[i]
		f.Func, f.File = plaintext.Clean(f.Func), plaintext.Clean(f.File)
	}
	depths := make([]int, len(s.Tree))
	for i, node := range s.Tree {
		if node.Parent < Root || node.Parent >= i {
			return nil, errors.New("it is damaged: a call in its tree comes before its caller")
		}
		if node.Parent != Root {
			depths[i] = depths[node.Parent] + 1
		}
		if depths[i] > deepestTree {
			return nil, fmt.Errorf("its tree is more than %d calls deep", deepestTree)
		}
	}
	return s, nil
}

// deepestTree is far beyond any program's, since recursion is folded.
const deepestTree = 4096

// Lookup returns a function that finds a function by its id.
func (s *Sums) Lookup() func(id uint32) *Function {
	byID := make(map[uint32]*Function, len(s.Functions))
	for i := range s.Functions {
		byID[s.Functions[i].ID] = &s.Functions[i].Function
	}
	others := &Function{Func: OthersName}
	return func(id uint32) *Function {
		if id == OthersID {
			return others
		}
		return cmp.Or(byID[id], others)
	}
}

// TreeIsFull reports whether some calls have no path of their own in the tree.
func (s *Sums) TreeIsFull() bool {
	return slices.ContainsFunc(s.Tree, func(n Node) bool { return n.Function == OthersID })
}
