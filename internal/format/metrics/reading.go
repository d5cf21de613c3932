// Package metrics reads and writes runtime/metrics over time, and sums them up.
// docs/reference/recording-format.md describes the file.
package metrics

import (
	"encoding/json"
	"math"
	"strconv"
	"time"
)

// Reading is one line of the file.
type Reading struct {
	Time    time.Time          `json:"time"`
	Buckets map[string][]Bound `json:"buckets,omitempty"`
	Values  map[string]Value   `json:"values"`
	Process Process            `json:"process,omitzero"`
	// GoVersion and ProcessStart are only in what recordhttp serves.
	GoVersion    string    `json:"go_version,omitempty"`
	ProcessStart time.Time `json:"process_start,omitzero"`
}

// Process is what the system says of the process. What it does not say is nil or 0.
type Process struct {
	CPUTime *time.Duration `json:"cpu_time_ns,omitempty"`
	RSS     int64          `json:"rss_bytes,omitempty"`
}

// Value is a number, kept as written since it may need all 64 bits, or else a histogram's counts.
type Value struct {
	Number json.Number
	Counts []uint64
}

// Integer makes a value.
func Integer(n uint64) Value { return Value{Number: json.Number(strconv.FormatUint(n, 10))} }

// Float makes a value of a finite number.
func Float(f float64) Value { return Value{Number: json.Number(strconv.FormatFloat(f, 'g', -1, 64))} }

// MarshalJSON leaves out the zeros at the end of a histogram.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Number != "" {
		return []byte(v.Number), nil
	}
	end := len(v.Counts)
	for end > 0 && v.Counts[end-1] == 0 {
		end--
	}
	return json.Marshal(append([]uint64{}, v.Counts[:end]...))
}

// UnmarshalJSON leaves a value of a kind that it does not know empty.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch c := data[0]; {
	case c == '[':
		return json.Unmarshal(data, &v.Counts)
	case c == '-' || '0' <= c && c <= '9':
		v.Number = json.Number(data)
	}
	return nil
}

// Bound is one end of a histogram's bucket. It may be infinite.
type Bound float64

// MarshalJSON writes an infinite bound as a string.
func (b Bound) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(b), 0) {
		return json.Marshal(strconv.FormatFloat(float64(b), 'g', -1, 64))
	}
	return json.Marshal(float64(b))
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (b *Bound) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case `"-Inf"`:
		*b = Bound(math.Inf(-1))
	case `"+Inf"`:
		*b = Bound(math.Inf(1))
	default:
		f, err := strconv.ParseFloat(string(data), 64) // a second decoder took a third of the time of a short file
		*b = Bound(f)
		return err
	}
	return nil
}

// Number returns a metric that is a size, a count or a time, and whether the reading has it.
func (r *Reading) Number(name string) (float64, bool) {
	f, err := r.Values[name].Number.Float64()
	if err != nil || f < 0 || f > 1<<64 {
		return 0, false
	}
	return f, true
}

func (r *Reading) sum(names ...string) (total float64) {
	for _, name := range names {
		f, _ := r.Number(name)
		total += f
	}
	return total
}
