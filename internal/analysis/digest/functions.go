package digest

import (
	"context"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Functions is the top of a profile, by the value in each function itself.
type Functions struct {
	Span
	Measure   string     `json:"measure"`
	Unit      string     `json:"unit"`
	Total     int64      `json:"total"`
	Samples   int64      `json:"samples,omitempty"`
	Functions []Function `json:"functions"`
	// WithLibrary counts Go's own code for the user's function that called it.
	WithLibrary []Function `json:"with_library"`
}

// Function is a function's part of a profile. Its place is the line with the most.
type Function struct {
	stack.Place
	Flat       int64  `json:"flat"`
	Cum        int64  `json:"cum"`
	NotInlined string `json:"not_inlined,omitempty"`
}

// Format writes one of the profile's values for people.
func (f *Functions) Format(value int64) string {
	return profile.Measure{Name: f.Measure, Unit: f.Unit}.Format(value)
}

// matters reports whether a part is large enough to ask the compiler about.
func matters(part, whole int64) bool { return part > 0 && part >= whole/20 }

func (d *digester) readCPU(ctx context.Context) {
	d.Whole.CPU = d.view(d.file(recording.KindCPU), profile.CPU, "")
	if d.Whole.CPU != nil {
		d.CPUProfile = d.functions(ctx, d.Whole.CPU)
	}
	if lone := d.recording.LoneProfile(); lone != nil && lone.Type == profile.Other {
		d.OtherProfile = d.functions(ctx, d.view(lone, profile.Other, ""))
	}
}

func (d *digester) functions(ctx context.Context, p *profile.Profile) *Functions {
	total, samples := p.Total()
	return &Functions{
		Span: Span{p.Duration}, Measure: p.Measure.Name, Unit: p.Measure.Unit, Total: total, Samples: samples,
		Functions:   d.topFunctions(ctx, p, p.Type == profile.CPU),
		WithLibrary: d.topFunctions(ctx, p.WithoutLibrary(), false),
	}
}

func (d *digester) topFunctions(ctx context.Context, p *profile.Profile, explain bool) []Function {
	total, rows := p.Top(false)
	top := []Function{}
	for _, row := range rows[:min(d.Top, len(rows))] {
		if row.Flat == 0 {
			break
		}
		line, wasCalled := hottestLine(p, row.Func)
		f := Function{Place: line.Place(), Flat: row.Flat, Cum: row.Cum}
		if explain && wasCalled && matters(row.Flat, total.Flat) && stack.InModule(line.Func, line.File) {
			f.NotInlined = d.compiler.NotInlined(ctx, line)
		}
		top = append(top, f)
	}
	return top
}

// hottestLine also reports whether the function was called, as opposed to inlined or started as a goroutine.
func hottestLine(p *profile.Profile, function string) (hottest stack.Frame, wasCalled bool) {
	hottest.Func = function
	byLine := map[stack.Frame]int64{}
	for _, s := range p.Samples {
		if line := s.Stack[0]; line.Func == function {
			line.PC = 0
			byLine[line] += s.Value
			if hottest.File == "" || byLine[line] > byLine[hottest] {
				hottest = line
			}
			wasCalled = wasCalled || !s.InnermostWasInlined() && len(s.Stack) > 1 && !stack.IsWrapper(s.Stack[1].Func)
		}
	}
	return hottest, wasCalled
}
