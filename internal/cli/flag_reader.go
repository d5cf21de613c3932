package cli

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
)

// flagReader reads many flags in a row, and keeps the first mistake.
type flagReader struct {
	*cli.Command
	err error
}

func (f *flagReader) keep(err error) { f.err = cmp.Or(f.err, err) }

// refuse notes a mistake if wrong is true.
func (f *flagReader) refuse(wrong bool, format string, args ...any) {
	if wrong {
		f.keep(usageErrorf(f.Command, format, args...))
	}
}

// refuseWith notes a mistake if flag was given together with any of the others.
func (f *flagReader) refuseWith(flag string, others ...string) {
	for _, other := range others {
		f.refuse(f.IsSet(flag) && f.IsSet(other), "-%s does not go with -%s", other, flag)
	}
}

// text refuses an empty value, which may be a script's unset variable.
func (f *flagReader) text(flag string) string {
	f.refuse(f.IsSet(flag) && f.String(flag) == "", "-%s is empty", flag)
	return f.String(flag)
}

func (f *flagReader) count(flag string) int {
	f.refuse(f.IsSet(flag) && f.Int(flag) < 1, "-%s must be at least 1", flag)
	return f.Int(flag)
}

// duration is 0 for a flag that was not given, whatever default the help shows.
func (f *flagReader) duration(flag string) time.Duration {
	if !f.IsSet(flag) {
		return 0
	}
	f.refuse(f.Duration(flag) <= 0, "-%s must be above 0", flag)
	return f.Duration(flag)
}

// percent insists on the sign below 1, since 0.05 could mean either of two things.
func (f *flagReader) percent(flag string) float64 {
	number, hasSign := strings.CutSuffix(f.String(flag), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	wrong := err != nil || percent < 0 || math.IsNaN(percent) || math.IsInf(percent, 0) ||
		!hasSign && percent > 0 && percent < 1
	f.refuse(f.IsSet(flag) && wrong, "-%s %q is not a percentage such as 5%%", flag, f.String(flag))
	return percent / 100
}

func (f *flagReader) size(flag string) int64 {
	size, err := humanize.ParseBytes(f.String(flag))
	f.refuse(f.IsSet(flag) && (err != nil || size == 0), "-%s %q is not a size such as 64MB", flag, f.String(flag))
	return int64(min(size, math.MaxInt64))
}

func commaList(cmd *cli.Command, flag string) (values []string) {
	if cmd.IsSet(flag) {
		for value := range strings.SplitSeq(cmd.String(flag), ",") {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// choices checks a flag's comma-separated values against those allowed. It has none if the flag was not given.
func choices[T ~string](f *flagReader, flag string, allowed ...T) (chosen []T) {
	for _, value := range commaList(f.Command, flag) {
		known := slices.Contains(allowed, T(value))
		f.refuse(!known, "-%s %q is not one of %s", flag, value, join(allowed, ", "))
		if known {
			chosen = uniq.Append(chosen, T(value))
		}
	}
	return chosen
}

// choice is choices for a flag that takes one value, or else has its default.
func choice[T ~string](f *flagReader, flag string, allowed ...T) T {
	chosen := choices(f, flag, allowed...)
	f.refuse(len(chosen) > 1, "-%s takes one value", flag)
	return cmp.Or(cmp.Or(chosen...), T(f.String(flag)))
}

// choicesOrAll also takes "all".
func choicesOrAll[T ~string](f *flagReader, flag string, allowed ...T) []T {
	chosen := choices(f, flag, slices.Concat(allowed, []T{"all"})...)
	if slices.Contains(chosen, "all") {
		return allowed
	}
	return chosen
}

// allowOnly refuses every other flag, and says why.
func (f *flagReader) allowOnly(why string, allowed ...string) {
	for _, name := range f.LocalFlagNames() {
		f.refuse(!slices.Contains(allowed, name), "%s, and does not go with -%s", why, name)
	}
}

// several reports whether more than one of some alternatives was chosen.
func several(chosen ...bool) bool {
	return slices.Contains(chosen[slices.Index(chosen, true)+1:], true)
}

func join[T ~string](values []T, separator string) string { return plaintext.Join(values, separator) }
