package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/gate"
)

var (
	inNanoseconds = profile.Measure{Unit: "nanoseconds"}
	inBytes       = profile.Measure{Unit: "bytes"}
	inCounts      = profile.Measure{Unit: "count"}
)

// figure formats one side of a change. Divided by seconds or tasks, a small value need not be whole.
func figure(m profile.Measure, value float64, per compare.Per) string {
	text := m.Format(int64(math.Round(value)))
	if value != math.Round(value) && value < 10 && (!m.IsTime() || m == inNanoseconds) {
		decimals := 2 - int(math.Floor(math.Log10(value)))
		text = strconv.FormatFloat(value, 'f', decimals, 64) + strings.TrimPrefix(m.Format(1), "1")
	}
	if value == 0 {
		return "0"
	}
	return text + map[compare.Per]string{
		compare.PerSecond: "/s", compare.PerTask: "/task",
		compare.PerOperation: "/op",
	}[per]
}

func figures(m profile.Measure, c *compare.Change) (was, is string) {
	return onlyIf(c.OldAtLeast, "at least ") + figure(m, c.Old, c.Per),
		onlyIf(c.NewAtLeast, "at least ") + figure(m, c.New, c.Per)
}

func delta(c *compare.Change) string {
	switch {
	case c.Delta == nil:
		return "from 0"
	case math.Abs(math.Abs(*c.Delta)-1) <= 0.0005 && math.Abs(*c.Delta) < 1: // which would read as ">99.9%"
		return fmt.Sprintf("%+.2f%%", math.Trunc(1e4**c.Delta)/100)
	case *c.Delta >= 0.0005:
		return "+" + units.Percent(*c.Delta)
	}
	return units.Percent(*c.Delta)
}

// DescribeCheck says in a sentence what a gate found.
func DescribeCheck(v gate.Check) string {
	subject := v.String()
	if v.Benchmark != "" {
		subject += " of " + v.Benchmark
	}
	if v.Recording != "" {
		subject += " in " + v.Recording
	}
	if v.Change == nil {
		return fmt.Sprintf("cannot gate on %s: %s", subject, v.Error)
	}
	measure, c := inNanoseconds, v.Change
	if v.Measure == gate.Allocated {
		measure = inBytes
	}
	was, is := figures(measure, c)
	text := fmt.Sprintf("%s went from %s to %s", subject, was, is)
	if c.Delta != nil {
		// More digits than in the tables, or +10.4% would read as 10% above a limit of 10%.
		text += fmt.Sprintf(" (%+.2f%%)", 100**c.Delta)
	}
	limit := fmt.Sprintf("the limit of +%.6g%%", 100*v.Growth)
	if v.Tripped {
		return text + ", above " + limit
	}
	return text + ", within " + limit
}

var outcomeLabels = map[gate.Outcome]string{gate.Passed: "Passed", gate.Tripped: "Failed", gate.NotJudged: "Not judged"}
