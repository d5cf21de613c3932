package goflags

import (
	"fmt"
	"strings"
)

const spaces = " \t\r\n"

// Split splits GOFLAGS or the value of -toolexec or -exec as the go command
// does: at spaces, with quotes around whole words, and no escapes.
func Split(s string) ([]string, error) {
	var words []string
	for {
		s = strings.TrimLeft(s, spaces)
		if s == "" {
			return words, nil
		}
		var word string
		if quote := s[:1]; quote == `"` || quote == "'" {
			var closed bool
			word, s, closed = strings.Cut(s[1:], quote)
			if !closed {
				return nil, fmt.Errorf("%s%s lacks its closing quote", quote, word)
			}
		} else if end := strings.IndexAny(s, spaces); end >= 0 {
			word, s = s[:end], s[end:]
		} else {
			word, s = s, ""
		}
		words = append(words, word)
	}
}

// Join is the reverse of Split.
func Join(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case !strings.Contains(word, "'"):
			quoted[i] = "'" + word + "'"
		case !strings.Contains(word, `"`):
			quoted[i] = `"` + word + `"`
		default:
			return "", fmt.Errorf("the go command cannot be given the path %s, which has both kinds of quote", word)
		}
	}
	return strings.Join(quoted, " "), nil
}
