package profile

import (
	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/stack"
)

// Builder adds locations to a pprof profile, each once.
type Builder struct {
	data      *pprof.Profile
	locations map[stack.Frame]*pprof.Location
	functions map[[2]string]*pprof.Function
}

// NewBuilder takes a profile that has no locations yet.
func NewBuilder(data *pprof.Profile) *Builder {
	// This tells pprof not to look for a program to take names from.
	data.Mapping = []*pprof.Mapping{
		{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true},
	}
	return &Builder{data, map[stack.Frame]*pprof.Location{}, map[[2]string]*pprof.Function{}}
}

// Location returns that of a frame, and of those that it was inlined into.
func (b *Builder) Location(frames ...stack.Frame) *pprof.Location {
	if location := b.locations[frames[0]]; location != nil {
		return location
	}
	location := &pprof.Location{ID: uint64(len(b.locations) + 1), Mapping: b.data.Mapping[0], Address: frames[0].PC}
	for _, f := range frames {
		if f.Func != "" {
			location.Line = append(location.Line, pprof.Line{
				Function: functionIn(b.data, b.functions, f.Func, f.File), Line: f.Line,
			})
		}
	}
	b.locations[frames[0]] = location
	b.data.Location = append(b.data.Location, location)
	return location
}

// File returns the finished profile.
func (b *Builder) File() *File { return newFile(b.data) }

// functionIn adds a function to a profile, unless it is among those known.
func functionIn(data *pprof.Profile, known map[[2]string]*pprof.Function, name, file string) *pprof.Function {
	key := [2]string{name, file}
	if known[key] == nil {
		known[key] = &pprof.Function{ID: uint64(len(data.Function) + 1), Name: name, SystemName: name, Filename: file}
		data.Function = append(data.Function, known[key])
	}
	return known[key]
}
