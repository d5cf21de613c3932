package profile

import (
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// Measure is what a profile's values are, in pprof's words: "alloc_space" in "bytes".
type Measure struct {
	Name, Unit string
}

// The measures of a heap profile.
const (
	AllocatedBytes   = "alloc_space"
	AllocatedObjects = "alloc_objects"
	BytesInUse       = "inuse_space"
	ObjectsInUse     = "inuse_objects"
)

// The measures of what holds the memory.
const (
	RetainedBytes   = "retained_space"
	RetainedObjects = "retained_objects"
)

const (
	nanoseconds = "nanoseconds"
	countUnit   = "count"
)

// Time returns the measure of a type of profile that a trace gives. The names
// are those of Go's own profiles, so that pprof can compare them.
func Time(t Type) Measure {
	if t == CPU || t == Wall {
		return Measure{string(t), nanoseconds}
	}
	return Measure{"delay", nanoseconds}
}

var timeUnits = map[string]time.Duration{
	nanoseconds: 1, "microseconds": time.Microsecond, "milliseconds": time.Millisecond, "seconds": time.Second,
}

// IsTime reports whether the values are durations.
func (m Measure) IsTime() bool { return timeUnits[m.Unit] != 0 }

// Format writes a value for people. In a profile of differences it may be negative.
func (m Measure) Format(value int64) string {
	switch {
	case m.IsTime():
		return units.Duration(time.Duration(value) * timeUnits[m.Unit])
	case m.Unit == "bytes":
		return units.Bytes(value)
	}
	return units.Count(value)
}

// Noun returns what to put after a formatted value that is a count of something.
func (m Measure) Noun() string {
	if !m.IsTime() && m.Unit != "bytes" && m.Unit != countUnit && m.Unit != "" {
		return " " + m.Unit
	}
	return map[string]string{
		AllocatedObjects: " objects", ObjectsInUse: " objects", RetainedObjects: " objects",
		"contentions": " waits", "samples": " samples",
	}[m.Name]
}
