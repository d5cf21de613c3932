// Package holders is the stored snapshot of what holds a program's memory: a tree of paths from
// the roots, with names and sizes only. docs/reference/holders.md says how it is made.
package holders

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// Unless asked otherwise, a snapshot is taken of a heap between these sizes.
const (
	UsualFrom = 32_000_000
	UsualTo   = 1_000_000_000
)

// Deepest is the most names in a path.
const Deepest = 32

// The names in a path that are not the program's.
const (
	Scheduler  = "runtime.goroutines"
	Timers     = "runtime.timers"
	Finalizers = "runtime.finalizers"
	Unnamed    = "[unnamed globals]"
	Smaller    = "[smaller roots]"
	Deferred   = "defer"
)

// Snapshot is what holders.json has.
type Snapshot struct {
	Taking
	Roots []*Node `json:"roots"`
}

// Taking says how a snapshot came about.
type Taking struct {
	Cause Cause `json:"cause"`
	// At is from the start of the recording. The Pause is in none of its figures.
	At    time.Duration `json:"at_ns"`
	Pause time.Duration `json:"pause_ns"`
	// AtEnd says that the program did little more than shut down after it.
	AtEnd bool `json:"at_end"`
	// LastLive is the heap that the GC cycle before it found live.
	LastLive int64 `json:"last_live_bytes"`
	// RootsOnly says that the program had no debug information.
	RootsOnly bool `json:"roots_only,omitempty"`
}

// Cause is why a snapshot was taken: one of these, or a panic or a deadlock.
type Cause string

// The causes.
const (
	AtExit     Cause = "exit"
	AtDuration Cause = "duration"
	AtSignal   Cause = "signal"
	AtSize     Cause = "size"
)

// Node is a path: a global or a function, or one of its parent's variables or fields.
type Node struct {
	Name string `json:"name"`
	// Local says that it is a variable of its parent, which is a function.
	Local bool   `json:"local,omitempty"`
	Type  string `json:"type,omitempty"`
	// Count is how many variables or fields have this path, as in many goroutines or elements.
	Count int64 `json:"count,omitempty"`
	// These leave out what the children hold.
	Bytes   int64       `json:"bytes"`
	Objects int64       `json:"objects"`
	Short   ShortSlices `json:"short_slices,omitzero"`
	Sites   []Site      `json:"sites,omitempty"`

	Children []*Node `json:"children,omitempty"`
}

// ShortSlices are slices or strings that use little of the large arrays that they keep alive.
type ShortSlices struct {
	ArrayBytes int64 `json:"array_bytes"`
	UsedBytes  int64 `json:"used_bytes"`
}

// Add adds those of another path.
func (s *ShortSlices) Add(other ShortSlices) {
	s.ArrayBytes += other.ArrayBytes
	s.UsedBytes += other.UsedBytes
}

func (s ShortSlices) String() string {
	return "short slices or strings use " + units.Bytes(s.UsedBytes) + " of the " + units.Bytes(s.ArrayBytes) +
		" of arrays that they keep alive"
}

// Site is a line that allocated about so much of what a path holds.
type Site struct {
	stack.Place
	Bytes int64 `json:"bytes"`
}

// Parse reads holders.json.
func Parse(r io.Reader) (*Snapshot, error) {
	const maxSize = 64 << 20
	s := new(Snapshot)
	err := json.NewDecoder(io.LimitReader(plaintext.Decode(r), maxSize)).Decode(s)
	if err == nil {
		s.Cause, err = Cause(plaintext.Clean(string(s.Cause))), clean(s.Roots, 1)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return s, nil
}

func clean(nodes []*Node, depth int) error {
	const mostBytes = 1 << 48
	for _, n := range nodes {
		if n == nil || depth > Deepest || min(n.Bytes, n.Objects) < 0 || max(n.Bytes, n.Objects) > mostBytes {
			return errors.New("it has a path that no heap could have")
		}
		n.Name, n.Type = plaintext.Clean(n.Name), plaintext.Clean(n.Type)
		for i := range n.Sites {
			site := &n.Sites[i]
			site.Func, site.File = plaintext.Clean(site.Func), plaintext.Clean(site.File)
		}
		if err := clean(n.Children, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Each visits a path and all longer ones.
func (n *Node) Each(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Each(visit)
	}
}

func (n *Node) total() (bytes, objects int64) {
	n.Each(func(part *Node) { bytes, objects = bytes+part.Bytes, objects+part.Objects })
	return bytes, objects
}

// Total is all that was in use.
func (s *Snapshot) Total() (bytes, objects int64) { return (&Node{Children: s.Roots}).total() }

// CameLate reports whether the program had let go of its heap by then, as a job's main does when it returns.
func (s *Snapshot) CameLate() bool {
	bytes, _ := s.Total()
	return s.Cause == AtExit && bytes < UsualFrom && bytes < s.LastLive/4
}

// TellsInUse reports whether the snapshot says better than the last GC cycle what was in use at the end.
func (s *Snapshot) TellsInUse() bool { return s.AtEnd && !s.CameLate() }

// EarlierSize is a value for -holders-at that a heap reaches on its way to some size.
func EarlierSize(live int64) string { return fmt.Sprintf("%dMB", max(1, live*9/10/1e6)) }

// Caveats say what the snapshot cannot show.
func (s *Snapshot) Caveats() (caveats []string) {
	if s.CameLate() {
		caveats = append(caveats, fmt.Sprintf(
			"by its exit the program had let go of the %s that the last GC cycle found "+
				"live, as when main returns; to see what held that, record with -holders-at %s",
			units.Bytes(s.LastLive), EarlierSize(s.LastLive)))
	}
	if s.RootsOnly {
		caveats = append(caveats, "the holders are roots alone, since the program has no debug information; "+
			"for fields and types, build it without -s and -w in -ldflags")
	}
	return caveats
}
