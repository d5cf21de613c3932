package calls

import (
	"cmp"
	"slices"
	"time"
)

// PerTop is how many functions and branches a report shows for each of -top.
const PerTop = 4

// Summary is the model behind the report. docs/reference/json.md documents its fields.
type Summary struct {
	// Calls has every function, the most self time first.
	Calls    []Timed       `json:"calls"`
	Tree     []*Branch     `json:"call_tree"`
	Probe    time.Duration `json:"call_probe_ns"`
	KeptFrom time.Duration `json:"calls_kept_from_ns"`
}

// Timed is a function, and how far its times can be trusted.
type Timed struct {
	Function
	// Probes is the time taken out of Total, for its own probes and those of all that it called.
	Probes   time.Duration `json:"probes_ns"`
	TooSmall bool          `json:"too_small"`
	// Slowest has one call, and none without a trace. It is a list, like those of tasks and probes.
	Slowest []Slowest `json:"slowest,omitempty"`
}

// Slowest says where in the trace a function's longest call is.
type Slowest struct {
	Goroutine uint64        `json:"goroutine"`
	Start     time.Duration `json:"start_ns"`
	Duration  time.Duration `json:"duration_ns"`
}

// Branch is a node of the call tree with all below it.
type Branch struct {
	Func  string        `json:"func"`
	Count int64         `json:"count"`
	Total time.Duration `json:"total_ns"`
	Self  time.Duration `json:"self_ns"`
	// Callees are the largest, and the largest first.
	Callees []*Branch `json:"callees"`
}

// Summarize keeps the largest branches of the tree. The origin is the monotonic clock at the trace's start, or 0.
func (s *Sums) Summarize(branches int, origin int64) *Summary {
	summary := &Summary{Calls: []Timed{}, Tree: s.largest(branches), Probe: s.Probe, KeptFrom: s.KeptFrom}
	within := s.callsWithin()
	for _, f := range s.Functions {
		timed := Timed{Function: f.Function, Probes: s.Probe * time.Duration(max(f.Count, within[f.ID]))}
		own := f.Total
		if f.States != nil {
			own -= f.SchedWait // the probes of a tiny function are preempted too
		}
		timed.TooSmall = own < timed.Probes
		if origin != 0 && f.Spread != nil {
			timed.Slowest = []Slowest{{f.SlowestGoroutine, max(0, time.Duration(f.SlowestStart-origin)), f.Max}}
		}
		summary.Calls = append(summary.Calls, timed)
	}
	slices.SortFunc(summary.Calls, func(a, b Timed) int {
		return cmp.Or(cmp.Compare(b.Self, a.Self), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Func, b.Func))
	})
	return summary
}

// Count adds up all calls.
func (s *Summary) Count() (count int64) {
	for _, f := range s.Calls {
		count += f.Count
	}
	return count
}

// subtotals adds up a value over each node and all below it.
func subtotals[N ~int64](tree []Node, value func(Node) N) []N {
	sums := make([]N, len(tree))
	for i, node := range slices.Backward(tree) {
		sums[i] += value(node)
		if node.Parent != Root {
			sums[node.Parent] += sums[i]
		}
	}
	return sums
}

// callsWithin counts, by function, the calls that began while it was on the stack, and its own.
func (s *Sums) callsWithin() map[uint32]int64 {
	within := map[uint32]int64{}
	for i, count := range subtotals(s.Tree, func(n Node) int64 { return n.Count }) {
		node := s.Tree[i]
		caller := node.Parent
		for caller != Root && s.Tree[caller].Function != node.Function {
			caller = s.Tree[caller].Parent
		}
		if caller == Root {
			within[node.Function] += count
		}
	}
	return within
}

func (s *Sums) largest(most int) []*Branch {
	totals := subtotals(s.Tree, func(n Node) time.Duration { return n.Self })
	order := make([]int, len(s.Tree))
	for i := range order {
		order[i] = i
	}
	// A parent is no smaller than its child and comes before it, so it is placed first.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(totals[b], totals[a]) })
	root, function := &Branch{Callees: []*Branch{}}, s.Lookup()
	placed := map[int]*Branch{Root: root}
	for _, i := range order[:min(most, len(order))] {
		if node := s.Tree[i]; placed[node.Parent] != nil {
			placed[i] = &Branch{function(node.Function).Func, node.Count, totals[i], node.Self, []*Branch{}}
			placed[node.Parent].Callees = append(placed[node.Parent].Callees, placed[i])
		}
	}
	return root.Callees
}
