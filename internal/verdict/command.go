package verdict

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// command completes a command line, whose arguments are quoted as needed.
func (f *facts) command(args ...string) string {
	words := []string{"goscope"}
	for _, arg := range args {
		words = append(words, plaintext.ShellWord(arg))
	}
	if f.Windowed && !slices.Contains(args, "-from") {
		words = append(words, windowFlags(f.window)...)
	}
	return strings.TrimSpace(strings.Join(append(words, f.Name), " "))
}

// peek returns the command that shows a function's callers and callees in a profile.
func (f *facts) peek(profileType string, at Places) string {
	function := cmp.Or(at.Inside.Func, at.Culprit.Func)
	if function == "" {
		return f.command("profile", "-type", profileType)
	}
	return f.command("profile", "-type", profileType, "-peek", "^"+regexp.QuoteMeta(function)+"$")
}

func windowFlags(w trace.Window) []string {
	milliseconds := func(d time.Duration) string { return fmt.Sprintf("%.3fms", float64(d)/1e6) }
	return []string{"-from", milliseconds(w.From), "-to", milliseconds(max(w.To, w.From+time.Microsecond))}
}
