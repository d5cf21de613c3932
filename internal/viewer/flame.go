package viewer

import (
	"slices"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Flame is a profile by stacks of functions, from which the page makes its trees. None is left out.
type Flame struct {
	Unit    string `json:"unit"`
	Measure string `json:"measure"`
	// Measures are those to choose from.
	Measures  []string        `json:"measures,omitempty"`
	Functions []FlameFunction `json:"functions"`
	Stacks    []FlameStack    `json:"stacks"`
	Warnings  []string        `json:"warnings"`
	// Basis says how two profiles were made comparable.
	Basis string `json:"basis,omitempty"`
}

// FlameFunction has the kind "own", "dependency" or "go". What ends a stack of a wall profile has the kind "state".
type FlameFunction struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// FlameStack has indexes into Functions, outermost first, after the Shared ones of the stack before.
type FlameStack struct {
	Shared int     `json:"shared"`
	Calls  []int   `json:"calls"`
	Value  float64 `json:"value"`
	Older  float64 `json:"older,omitempty"`
}

var kindOfOwner = map[stack.Owner]string{
	stack.Own: "own", stack.Dependency: "dependency", stack.Go: "go", stack.Recorder: "go",
}

type flameBuilder struct {
	*Flame
	modules   stack.Modules
	showState bool
	byName    map[string]int
}

// flameOf takes an older profile that may be empty.
func flameOf(newer, older profile.Scaled, modules stack.Modules) *Flame {
	b := flameBuilder{
		Flame: &Flame{
			Unit: newer.Measure.Unit, Measure: newer.Measure.Name, Functions: []FlameFunction{},
			Warnings: append([]string{}, newer.Warnings...),
		},
		modules: modules, showState: newer.Type == profile.Wall || newer.Type == profile.Critical,
		byName: map[string]int{},
	}
	var stacks []FlameStack
	for _, s := range newer.Samples {
		value := float64(s.Value) * newer.Factor
		// A file of differences has what went away as negative values.
		stacks = append(stacks, FlameStack{Calls: b.callsOf(s), Value: max(0, value), Older: max(0, -value)})
		if value < 0 {
			b.Basis = "as the file has them"
		}
	}
	for i := 0; older.Profile != nil && i < len(older.Samples); i++ {
		s := older.Samples[i]
		stacks = append(stacks, FlameStack{Calls: b.callsOf(s), Older: float64(s.Value) * older.Factor})
	}
	b.Stacks = packed(stacks)
	return b.Flame
}

func (b *flameBuilder) callsOf(s profile.Sample) (calls []int) {
	for _, frame := range slices.Backward(s.Stack) {
		calls = append(calls, b.function(frame.Func, func() string { return kindOfOwner[b.modules.Owner(frame)] }))
	}
	if b.showState && s.State != "" {
		calls = append(calls, b.function("["+s.State+"]", func() string { return "state" }))
	}
	return calls
}

func (b *flameBuilder) function(name string, kind func() string) int {
	if _, known := b.byName[name]; !known {
		b.byName[name], b.Functions = len(b.Functions), append(b.Functions, FlameFunction{name, kind()})
	}
	return b.byName[name]
}

// packed adds up equal stacks, and leaves out of each what it shares with the one before.
func packed(stacks []FlameStack) []FlameStack {
	slices.SortFunc(stacks, func(a, b FlameStack) int { return slices.Compare(a.Calls, b.Calls) })
	out := []FlameStack{}
	var before []int
	for _, s := range stacks {
		if last := len(out) - 1; last >= 0 && slices.Equal(s.Calls, before) {
			out[last].Value += s.Value
			out[last].Older += s.Older
			continue
		}
		for s.Shared < min(len(before), len(s.Calls)) && before[s.Shared] == s.Calls[s.Shared] {
			s.Shared++
		}
		before, s.Calls = s.Calls, s.Calls[s.Shared:]
		out = append(out, s)
	}
	return out
}
