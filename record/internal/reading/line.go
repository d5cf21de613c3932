package reading

import (
	"math"
	"runtime/metrics"
	"strconv"
	"time"
)

// Origin is what a served reading says besides, since no manifest comes with it.
type Origin struct {
	GoVersion    string
	ProcessStart time.Time
}

// AppendLine encodes the reading. A file has the buckets on its first line only, and no origin.
// It does without encoding/json, whose allocations would count as the program's.
func (r *Reading) AppendLine(b []byte, withBuckets bool, origin Origin) []byte {
	b = appendTime(appendKey(append(b, '{'), "time"), r.Time)
	if withBuckets {
		b = r.appendBuckets(appendKey(b, "buckets"))
	}
	b = r.appendValues(appendKey(b, "values"))
	if r.Process != (Process{}) {
		b = r.Process.appendTo(appendKey(b, "process"))
	}
	if origin.GoVersion != "" {
		b = strconv.AppendQuote(appendKey(b, "go_version"), origin.GoVersion)
	}
	if !origin.ProcessStart.IsZero() {
		b = appendTime(appendKey(b, "process_start"), origin.ProcessStart)
	}
	return append(b, "}\n"...)
}

func (r *Reading) appendBuckets(b []byte) []byte {
	b = append(b, '{')
	for _, s := range r.samples {
		if s.Value.Kind() != metrics.KindFloat64Histogram {
			continue
		}
		b = append(appendKey(b, s.Name), '[')
		for _, bound := range s.Value.Float64Histogram().Buckets {
			b = appendFloat(appendComma(b), bound)
		}
		b = append(b, ']')
	}
	return append(b, '}')
}

func (r *Reading) appendValues(b []byte) []byte {
	b = append(b, '{')
	for _, s := range r.samples {
		switch s.Value.Kind() {
		case metrics.KindUint64:
			b = strconv.AppendUint(appendKey(b, s.Name), s.Value.Uint64(), 10)
		case metrics.KindFloat64:
			b = appendFloat(appendKey(b, s.Name), s.Value.Float64())
		case metrics.KindFloat64Histogram:
			b = appendCounts(appendKey(b, s.Name), s.Value.Float64Histogram().Counts)
		}
	}
	return append(b, '}')
}

func (p Process) appendTo(b []byte) []byte {
	b = strconv.AppendInt(appendKey(append(b, '{'), "cpu_time_ns"), int64(p.CPUTime), 10)
	if p.RSS != 0 {
		b = strconv.AppendInt(appendKey(b, "rss_bytes"), p.RSS, 10)
	}
	return append(b, '}')
}

// appendCounts leaves out the zeros at the end.
func appendCounts(b []byte, counts []uint64) []byte {
	for len(counts) > 0 && counts[len(counts)-1] == 0 {
		counts = counts[:len(counts)-1]
	}
	b = append(b, '[')
	for _, count := range counts {
		b = strconv.AppendUint(appendComma(b), count, 10)
	}
	return append(b, ']')
}

// appendFloat makes a string of what JSON has no number for.
func appendFloat(b []byte, f float64) []byte {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return append(strconv.AppendFloat(append(b, '"'), f, 'f', -1, 64), '"')
	}
	return strconv.AppendFloat(b, f, 'f', -1, 64)
}

func appendTime(b []byte, t time.Time) []byte {
	return append(t.UTC().AppendFormat(append(b, '"'), time.RFC3339Nano), '"')
}

func appendKey(b []byte, key string) []byte {
	return append(strconv.AppendQuote(appendComma(b), key), ':')
}

// appendComma adds none at the start of an object or an array.
func appendComma(b []byte) []byte {
	if last := b[len(b)-1]; last == '{' || last == '[' {
		return b
	}
	return append(b, ',')
}
