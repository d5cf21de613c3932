package profile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/plaintext"
	"github.com/goscope/goscope/internal/stack"
)

// NoStack is the function that stands in where there is no stack.
const NoStack = "[no stack]"

var (
	usualMeasures = map[Type]string{Heap: BytesInUse, Allocs: AllocatedBytes, CPU: "cpu", Block: "delay", Mutex: "delay"}
	// counters name the measure that counts the events behind another.
	counters = map[string]string{BytesInUse: ObjectsInUse, AllocatedBytes: AllocatedObjects, "cpu": "samples", "delay": "contentions"}
)

// Profile returns one measure of the file, or for "" the usual one of a type, less the profilers' own work.
func (f *File) Profile(t Type, measure string) (*Profile, error) {
	data := f.data
	index := measureIndex(data, cmp.Or(measure, usualMeasures[t], data.DefaultSampleType))
	if index < 0 && measure != "" {
		var names []string
		for _, t := range data.SampleType {
			names = append(names, plaintext.Clean(t.Type))
		}
		return nil, fmt.Errorf("the profile has no measure %q\nChoose from %s", measure, strings.Join(names, ", "))
	} else if index < 0 {
		index = len(data.SampleType) - 1
	}
	chosen := data.SampleType[index]
	p := &Profile{
		Type: t, Measure: Measure{plaintext.Clean(chosen.Type), plaintext.Clean(chosen.Unit)},
		Start: f.Time(), Duration: f.Duration(), file: f,
	}
	if t == CPU && data.PeriodType != nil {
		p.Period = time.Duration(data.Period) * timeUnits[data.PeriodType.Unit]
	}
	counter := -1
	if name, ok := counters[chosen.Type]; ok {
		counter = measureIndex(data, name)
	}
	frames := make(map[*pprof.Location]stack.Stack, len(data.Location))
	for _, location := range data.Location {
		frames[location] = framesAt(location)
	}
	for _, s := range data.Sample {
		if s.Value[index] == 0 {
			continue
		}
		sample := Sample{Value: s.Value[index], Labels: cleanLabels(s.Label), OnCPU: t == CPU, original: s}
		if counter >= 0 {
			sample.Count = s.Value[counter]
		}
		sample.Stack = make(stack.Stack, 0, len(s.Location)) // only inlined calls make it longer
		for _, location := range s.Location {
			sample.Stack = append(sample.Stack, frames[location]...)
		}
		if len(sample.Stack) == 0 {
			sample.Stack = stack.Stack{{Func: NoStack}}
		}
		if f.leavesOut(sample.Stack) {
			p.Profilers += sample.Value
			continue
		}
		p.Samples = append(p.Samples, sample)
	}
	return p, nil
}

// leavesOut reports whether a stack only has a cost because profiles were fetched. Goroutines are all counted.
func (f *File) leavesOut(s stack.Stack) bool {
	switch f.Type {
	case Heap: // the tracer allocates as it writes out stacks
		return s.IsProfilers() || slices.ContainsFunc(s, func(f stack.Frame) bool { return stack.IsRecorder(f.Func) })
	case CPU, Block, Mutex:
		return s.IsProfilers()
	}
	return false
}

// DropProfilers removes from the file what Profile leaves out.
func (f *File) DropProfilers() {
	f.data.Sample = slices.DeleteFunc(f.data.Sample, func(s *pprof.Sample) bool { return f.leavesOut(stackOf(s)) })
	f.data = f.data.Compact()
}

func stackOf(s *pprof.Sample) (calls stack.Stack) {
	for _, location := range s.Location {
		calls = append(calls, framesAt(location)...)
	}
	return calls
}

// framesAt returns a location's function after those that were inlined into it.
func framesAt(location *pprof.Location) stack.Stack {
	var frames stack.Stack
	for _, line := range location.Line {
		if f := line.Function; f != nil && cmp.Or(f.Name, f.SystemName) != "" {
			frames = append(frames, stack.Frame{
				PC: location.Address, Func: plaintext.Clean(cmp.Or(f.Name, f.SystemName)), File: plaintext.Clean(f.Filename), Line: line.Line,
			})
		}
	}
	if len(frames) > 0 {
		return frames
	}
	name := fmt.Sprintf("%#x", location.Address)
	if m := location.Mapping; m != nil && m.File != "" {
		name += " in " + strings.ReplaceAll(plaintext.Clean(path.Base(m.File)), ".", "_") // with a dot, it would pass for a Go function
	}
	return stack.Stack{{PC: location.Address, Func: name}}
}

func cleanLabels(labels map[string][]string) map[string][]string {
	if len(labels) == 0 {
		return nil
	}
	clean := make(map[string][]string, len(labels))
	for key, values := range labels {
		values = slices.Clone(values)
		for i, value := range values {
			values[i] = plaintext.Clean(value)
		}
		clean[plaintext.Clean(key)] = values
	}
	return clean
}

// InnermostWasInlined reports whether the sample's first frame is known to have been inlined into its caller.
func (s *Sample) InnermostWasInlined() bool {
	return s.original != nil && len(s.original.Location) > 0 && len(s.original.Location[0].Line) > 1
}

// InUseIsDifference is that of the file that the profile came from.
func (p *Profile) InUseIsDifference() bool { return p.file != nil && p.file.InUseIsDifference() }
