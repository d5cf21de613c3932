package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
)

var callFlagNames = []string{"calls", "calls-func", "calls-min"}

func callFlags() []cli.Flag {
	return []cli.Flag{
		&listFlag{Name: "calls", Usage: "count and time every call in these `PACKAGES`, such as main,./store/...,encoding/json"},
		&cli.StringFlag{Name: "calls-func", Usage: "with -calls, only the functions that match this `regexp`"},
		&cli.DurationFlag{Name: "calls-min", Usage: "with -calls, keep single calls that take `D` or more for the timeline", Value: 20 * time.Microsecond},
	}
}

func callTracingOf(cmd *cli.Command) (capture.CallTracing, error) {
	c := capture.CallTracing{Func: cmd.String("calls-func"), KeepFrom: cmd.Duration("calls-min")}
	c.Patterns = strings.FieldsFunc(cmd.String("calls"), func(r rune) bool { return r == ',' })
	for i, pattern := range c.Patterns {
		c.Patterns[i] = strings.TrimSpace(pattern)
	}
	if len(c.Patterns) == 0 && (cmd.IsSet("calls") || cmd.IsSet("calls-func") || cmd.IsSet("calls-min")) {
		return c, errors.New("-calls must name the packages whose calls to record, such as -calls main")
	}
	if c.KeepFrom < 0 {
		return c, errors.New("-calls-min cannot be negative")
	}
	if c.Func != "" {
		pattern, err := functionPattern(c.Func)
		if err != nil {
			return c, fmt.Errorf("-calls-func: %w", err)
		}
		c.Func = pattern.String()
	}
	return c, nil
}
