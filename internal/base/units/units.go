// Package units formats quantities for people, to three significant digits.
package units

import (
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type unit struct {
	size float64
	name string
}

var (
	timeUnits = []unit{{1, "ns"}, {1e3, "µs"}, {1e6, "ms"}, {1e9, "s"}}
	byteUnits = []unit{{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}, {1e12, " TB"}}
)

// Duration formats d as in "1.25ms". Seconds are the largest unit, so that the
// rows of a table compare at a glance.
func Duration(d time.Duration) string {
	if d == 0 {
		return "0"
	}
	return scaled(float64(d), timeUnits)
}

// Bytes formats n in powers of 1000, as in "4.19 MB".
func Bytes[N int64 | uint64](n N) string { return scaled(float64(n), byteUnits) }

func scaled(v float64, units []unit) string {
	if v < 0 {
		return "-" + scaled(-v, units)
	}
	i := 0
	for i+1 < len(units) && v/units[i].size >= 999.5 {
		i++
	}
	v /= units[i].size
	switch {
	case i == 0 || v >= 99.95:
		return Count(int64(v+0.5)) + units[i].name
	case v >= 9.995:
		return strconv.FormatFloat(v, 'f', 1, 64) + units[i].name
	}
	return strconv.FormatFloat(v, 'f', 2, 64) + units[i].name
}

// Count formats n with its thousands separated.
func Count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Plural formats a count with a regular noun, as in "1 cycle" and "2 cycles".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// FirstFew lists up to most names, and counts the rest.
func FirstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Count(len(names)-most) + " more"
}

// Percent formats a fraction. It never rounds something to nothing or most to all.
func Percent(fraction float64) string {
	p := 100 * fraction
	switch {
	case p == 0: // also the negative zero
		return "0%"
	case p <= -0.05:
		return "-" + Percent(-fraction)
	case p > -0.05 && p < 0.05:
		return "<0.1%"
	case p >= 99.95 && p < 100:
		return ">99.9%"
	case p > 0 && p < 9.95, p >= 99 && p < 100:
		return strconv.FormatFloat(p, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(p, 'f', 0, 64) + "%"
}

// Share formats part as a percentage of whole.
func Share[N ~int64](part, whole N) string {
	if whole == 0 {
		return Percent(0)
	}
	return Percent(float64(part) / float64(whole))
}
