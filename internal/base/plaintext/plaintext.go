// Package plaintext makes text from an input safe to print on one line of a terminal.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
)

// Clean turns line breaks and tabs into spaces, and drops the characters that
// control a terminal or the direction of text. Invalid UTF-8 becomes U+FFFD.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// CleanLines is Clean for a message of several lines.
func CleanLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}

// Cut shortens text to at most so many characters, and then ends it with a mark.
func Cut(text string, most int, mark string) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + mark
	}
	return text
}

// Quote returns the beginning of text, in quotes, for use in a message.
func Quote(text []byte) string {
	const most = 60
	runes := []rune(strings.TrimSpace(string(text[:min(len(text), 8*most)])))
	if len(runes) > most {
		return strconv.Quote(string(runes[:most])) + "..."
	}
	return strconv.Quote(string(runes))
}

// PrefixLen returns how many leading bytes of b look like a program's printed output.
func PrefixLen(b []byte) int {
	const escape = 0x1b
	for i, c := range b {
		if c < ' ' && c != escape && (c < '\a' || c > '\r') {
			return i
		}
	}
	return len(b)
}
