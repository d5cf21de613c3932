package profile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

// File is a pprof file, with all of its measures.
type File struct {
	data *pprof.Profile
	// Type is what its content says. It is Heap for Allocs too: they are one file.
	Type Type
	// AsItIs keeps the profilers' own work, so that the figures are those of go tool pprof.
	AsItIs bool
	// Footer is what a heap profile with debug=1 says of the whole heap, or nil.
	Footer *Footer
}

func newFile(data *pprof.Profile) *File { return &File{data: data, Type: typeOf(data)} }

func typeOf(data *pprof.Profile) Type {
	has := func(measure string) bool { return measureIndex(data, measure) >= 0 }
	hasIn := func(measure, unit string) bool {
		return has(measure) && data.SampleType[measureIndex(data, measure)].Unit == unit
	}
	switch {
	case hasIn(AllocatedBytes, "bytes") && hasIn(BytesInUse, "bytes"):
		return Heap
	case hasIn(RetainedBytes, "bytes"):
		return Retained
	case hasIn("cpu", nanoseconds):
		return CPU
	case has("goroutine") || has("goroutines"):
		return Goroutine
	case has("goroutineleak"):
		return Leak
	case !has("contentions") || !hasIn("delay", nanoseconds) ||
		data.PeriodType != nil && data.PeriodType.Type == "trace":
		return Other
	case slices.ContainsFunc(data.Sample, endsInUnlock):
		return Mutex
	}
	return Block
}

func measureIndex(data *pprof.Profile, name string) int {
	return slices.IndexFunc(data.SampleType, func(t *pprof.ValueType) bool { return t.Type == name })
}

// endsInUnlock is all that tells a mutex profile from a block profile.
func endsInUnlock(s *pprof.Sample) bool {
	if len(s.Location) == 0 || len(s.Location[0].Line) == 0 || s.Location[0].Line[0].Function == nil {
		return false
	}
	name := s.Location[0].Line[0].Function.Name
	return strings.Contains(strings.ToLower(name), "unlock") || name == "runtime._LostContendedRuntimeLock"
}

// Is reports whether the file can serve as a type of profile.
func (f *File) Is(t Type) bool {
	switch {
	case t == Allocs:
		return f.Type == Heap
	case t == Mutex && f.Type == Block:
		return f.Empty() || !f.HasNames() // nothing shows which it is
	}
	return t == f.Type
}

// Fits is Is for a file whose name or source says what it is, which settles block against mutex.
func (f *File) Fits(t Type) bool { return f.Is(t) || t == Mutex && f.Type == Block }

// PreferredType tells Allocs from Heap, by what the file's writer asked for. A difference does not say what is in use.
func (f *File) PreferredType() Type {
	if f.Type == Heap && f.data.DefaultSampleType == AllocatedBytes || f.InUseIsDifference() {
		return Allocs
	}
	return f.Type
}

// Measures lists what the file's samples have values of.
func (f *File) Measures() (names []string) {
	for _, t := range f.data.SampleType {
		names = append(names, t.Type)
	}
	return names
}

// Empty reports whether the file has no samples.
func (f *File) Empty() bool { return len(f.data.Sample) == 0 }

// SampleCount is how many distinct samples the file has.
func (f *File) SampleCount() int64 { return int64(len(f.data.Sample)) }

// HasNames reports whether the file names functions, and not just addresses.
func (f *File) HasNames() bool { return f.Empty() || len(f.data.Function) > 0 }

// FileOf returns the source file of a function, or "" if the profile lacks it.
func (f *File) FileOf(function string) string {
	for _, known := range f.data.Function {
		if known.Name == function {
			return known.Filename
		}
	}
	return ""
}

// Time is when the file's window began, or when its snapshot was taken. It is zero if unknown.
func (f *File) Time() time.Time {
	if f.data.TimeNanos == 0 {
		return time.Time{}
	}
	return time.Unix(0, f.data.TimeNanos)
}

// Duration is the length of the file's window, or 0 if it has none.
func (f *File) Duration() time.Duration { return time.Duration(max(0, f.data.DurationNanos)) }

// BytesPerSample is a heap profile's sampling rate, or 0.
func (f *File) BytesPerSample() int64 {
	if f.Type != Heap {
		return 0
	}
	return max(0, f.data.Period)
}

// CPUHz is a CPU profile's sampling rate, or 0.
func (f *File) CPUHz() int {
	if f.Type != CPU || f.data.Period <= 0 {
		return 0
	}
	return int(int64(time.Second) / f.data.Period)
}

// Write writes the file, gzipped.
func (f *File) Write(w io.Writer) error { return f.data.Write(w) }

var errDifferentMeasures = errors.New("the profiles measure different things")

// Merge adds up files of one type.
func Merge(files ...*File) (*File, error) {
	if len(files) == 1 {
		return files[0], nil
	}
	all := make([]*pprof.Profile, len(files))
	for i, f := range files {
		all[i] = f.data
	}
	merged, err := pprof.Merge(all)
	if err != nil {
		return nil, errDifferentMeasures
	}
	return &File{data: merged, Type: files[0].Type, AsItIs: files[0].AsItIs}, nil
}

// inUseIsWhole marks a heap profile that covers a window. In those of
// net/http/pprof, memory in use is a difference like the rest.
const inUseIsWhole = "Memory in use is the state at the end, not a difference."

// InUseIsDifference reports whether a heap profile gives the change of the memory in use, and not its size.
func (f *File) InUseIsDifference() bool {
	return f.Type == Heap && f.Duration() > 0 && !slices.Contains(f.data.Comments, inUseIsWhole)
}

// NothingFreed reports whether a heap profile has samples, and all that they allocated is in use.
func (f *File) NothingFreed() bool {
	allocated, inUse := measureIndex(f.data, AllocatedBytes), measureIndex(f.data, BytesInUse)
	return f.Type == Heap && !f.Empty() &&
		!slices.ContainsFunc(f.data.Sample, func(s *pprof.Sample) bool { return s.Value[allocated] != s.Value[inUse] })
}

// inUseIsExact marks a heap profile whose memory in use is that of a snapshot, and not of the last GC cycle.
const inUseIsExact = "Memory in use is that of the snapshot at the end."

// WithInUse returns a heap profile with the memory in use of a snapshot in place of its own.
func (f *File) WithInUse(snapshot *File) (*File, error) {
	allocated := f.data.Copy()
	if err := allocated.ScaleN([]float64{1, 1, 0, 0}); err != nil {
		return nil, err
	}
	merged, err := Merge(newFile(allocated), snapshot)
	if err != nil {
		return nil, err
	}
	merged.data.TimeNanos, merged.data.Comments = f.data.TimeNanos, append(merged.data.Comments, inUseIsExact)
	return merged, nil
}

// Since returns what a heap, block or mutex profile has gained since an earlier
// one of the same process. Memory in use stays as it is in f.
func (f *File) Since(earlier *File) (*File, error) {
	base := earlier.data.Copy()
	ratios := make([]float64, len(base.SampleType))
	for i, t := range base.SampleType {
		if t.Type != BytesInUse && t.Type != ObjectsInUse {
			ratios[i] = -1
		}
	}
	if err := base.ScaleN(ratios); err != nil {
		return nil, err
	}
	delta, err := Merge(f, newFile(base))
	if err != nil {
		return nil, err
	}
	for _, s := range delta.data.Sample {
		// Counts only ever grow. The other values are scaled estimates, which may be rounded down.
		if len(s.Value) > 0 && s.Value[0] < 0 {
			return nil, fmt.Errorf("the %s profile has shrunk, so the two are not of one process", f.Type)
		}
		for i, v := range s.Value {
			s.Value[i] = max(v, 0)
		}
	}
	delta.Type = f.Type
	delta.data.TimeNanos = earlier.data.TimeNanos
	delta.data.DurationNanos = max(1, f.data.TimeNanos-earlier.data.TimeNanos)
	if f.Type == Heap {
		delta.data.Comments = append(delta.data.Comments, inUseIsWhole)
	}
	return delta, nil
}
