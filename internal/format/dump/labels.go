package dump

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// Go 1.27's tracebacks quote only the words that need it.
const labelWord = `("(?:[^"\\]|\\.)*"|[^\s",:{}]*)`

var label = regexp.MustCompile(labelWord + `: ?` + labelWord)

// parseLabels reads `{route: "/cart", "user":"7"}`, and skips the end of a goroutine's first line.
func parseLabels(text string) (labels map[string][]string) {
	word := func(text string) string {
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
		return plaintext.Clean(text)
	}
	for _, match := range label.FindAllStringSubmatch(strings.TrimRight(text, "]:"), -1) {
		if labels == nil {
			labels = map[string][]string{}
		}
		labels[word(match[1])] = []string{word(match[2])}
	}
	return labels
}
