// Package compare works out what changed between two recordings, traces or
// profiles, and whether one run of each can show it. docs/reference/diff.md has the rules.
package compare

import (
	"cmp"
	"fmt"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/profile"
)

// Comparison is the model behind every form of the diff. What a side did not measure is nil.
type Comparison struct {
	Old        Side      `json:"old"`
	New        Side      `json:"new"`
	Basis      Basis     `json:"basis"`
	NoiseFloor float64   `json:"noise_floor"`
	Findings   *Findings `json:"findings,omitempty"`

	Elapsed    *Change `json:"elapsed_ns,omitempty"`
	CPU        *Change `json:"cpu_time_ns,omitempty"`
	Allocated  *Change `json:"allocated_bytes,omitempty"`
	InUse      *Change `json:"in_use_bytes,omitempty"`
	Goroutines *Change `json:"goroutines,omitempty"`

	Benchmarks []Benchmark `json:"benchmarks,omitempty"`
	States     []State     `json:"states,omitzero"`
	GC         *GC         `json:"gc,omitempty"`
	Tasks      []Latency   `json:"tasks,omitzero"`
	Regions    []Latency   `json:"regions,omitzero"`
	Profiles   []Functions `json:"profiles"`

	LeftOut []string `json:"left_out"`
	Caveats []string `json:"caveats"`

	// Repeats are all the pairs, if the figures are means over several recordings. The first is this one.
	Repeats []*Comparison `json:"-"`
	// OfServers says that a side is about its requests.
	OfServers bool `json:"-"`
	// IterationsMayDiffer says that the sums are those of benchmarks that may not have run equally often.
	IterationsMayDiffer bool `json:"-"`
	// LostItsTests says that only the old side ran any tests, or any benchmarks.
	LostItsTests bool `json:"-"`
	// FewerTests and MoreTests say how the new side's tests and benchmarks differ from the old one's, if they do.
	FewerTests, MoreTests string `json:"-"`

	old, new               *Input
	oldStretch, newStretch float64
}

// Options choose how to compare.
type Options struct {
	// Per overrides the basis. With PerTask, Task may name the task to count.
	Per  Per
	Task string
	// Types are the profiles whose functions to list, Top of each.
	Types []profile.Type
	Top   int
	// NeedsProfiles says that the profiles are what was asked for, which cannot be put on a basis per operation.
	NeedsProfiles bool

	// basis is that of an earlier pair of the same program.
	basis *Basis
}

// Of compares two inputs. It fails if they have nothing in common, or cannot serve the basis asked for.
func Of(before, after *Input, opts Options) (*Comparison, error) {
	c := &Comparison{
		Old: before.side(), New: after.side(), NoiseFloor: noiseFloor,
		Profiles: []Functions{}, LeftOut: []string{}, Caveats: []string{},
		old: before, new: after, oldStretch: before.stretch(), newStretch: after.stretch(),
	}
	// The same tasks count on both sides.
	before.IsServer = before.IsServer || after.IsServer
	after.IsServer = before.IsServer
	c.compareBenchmarks(opts.Top)
	if err := c.chooseBasis(opts); err != nil {
		return nil, err
	}
	c.OfServers = before.IsServer
	c.IterationsMayDiffer = c.iterationsMayDiffer()
	c.LostItsTests = c.lostItsTests()
	c.FewerTests, c.MoreTests = c.otherTests()
	if c.Basis.Per == PerOperation {
		c.totalsPerOperation()
		c.compareLatencies()
	} else {
		c.compareTotals()
		c.compareTraces()
		for _, t := range opts.Types {
			c.compareFunctions(t, opts.Top)
		}
	}
	c.excuseWallTimes()
	if cmp.Or(c.Elapsed, c.CPU, c.Allocated, c.InUse, c.Goroutines) == nil && c.GC == nil && c.Tasks == nil &&
		len(c.Profiles) == 0 {
		return nil, c.nothingInCommon()
	}
	c.compareFindings()
	c.collectCaveats()
	return c, nil
}

// GoesByBenchmarks reports whether limits are on each benchmark's operation, and not on the process.
func (c *Comparison) GoesByBenchmarks() bool {
	return c.Basis.Per == PerOperation || len(c.Benchmarks) > 0 && !c.Basis.Asked
}

// Pairs returns the comparison itself, or all that its means are of.
func (c *Comparison) Pairs() []*Comparison {
	if c.Repeats == nil {
		return []*Comparison{c}
	}
	return c.Repeats
}

// Name tells a comparison from the others of two folders.
func (c *Comparison) Name() string { return cmp.Or(c.New.Service, c.New.Path) }

func (c *Comparison) nothingInCommon() error {
	was, is := c.old.kind(), c.new.kind()
	if was == is && len(c.LeftOut) > 0 {
		return fmt.Errorf("%s and %s have nothing to compare\nLeft out: %s", c.Old.Path, c.New.Path, c.LeftOut[0])
	}
	return fmt.Errorf("%s is %s and %s is %s: they have no measure in common\nCompare two of one kind",
		c.Old.Path, was, c.New.Path, is)
}

func (c *Comparison) leaveOut(what, why string) { c.LeftOut = uniq.Append(c.LeftOut, what+": "+why) }

// inBoth reports whether both sides have something, and notes it if only one does.
func (c *Comparison) inBoth(what string, inOld, inNew bool) bool {
	if inOld && !inNew {
		c.leaveOut(what, "only in the old one")
	} else if inNew && !inOld {
		c.leaveOut(what, "only in the new one")
	}
	return inOld && inNew
}
