package plaintext

import (
	"regexp"
	"strings"
)

var needsQuotes = regexp.MustCompile(`[^\w./+=:,@%-]`)

// ShellWord quotes text, if need be, so that it can be pasted into a command line.
func ShellWord(text string) string {
	if text == "" || needsQuotes.MatchString(text) {
		return "'" + strings.ReplaceAll(Clean(text), "'", `'\''`) + "'"
	}
	return text
}
