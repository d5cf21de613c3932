package stack

import (
	"strconv"
	"strings"
	"testing"
)

// parse reads frames such as "main.load:12 < main.main:5".
func parse(t *testing.T, text string) (s Stack) {
	for frame := range strings.FieldsSeq(strings.ReplaceAll(text, "<", "")) {
		function, digits, _ := strings.Cut(frame, ":")
		line, err := strconv.ParseInt(digits, 10, 64)
		check(t, err)
		s = append(s, Frame{Func: function, Line: line})
	}
	return s
}

func TestPrecedes(t *testing.T) {
	for _, c := range []struct {
		why, first, second string
		want               bool
	}{
		{"an earlier line", "main.main:5", "main.main:6", true},
		{"only where they part counts", "main.send:90 < main.main:5", "main.receive:20 < main.main:6", true},
		{"they part in a callee", "a.Write:9 < main.ask:20 < main.main:5", "main.ask:21 < main.main:5", true},
		{"a sample has more at the bottom", "main.main:5 < runtime.main:9 < runtime.goexit:1", "main.main:6", true},
		{"so may the later one", "main.work:5", "main.work:6 < runtime.goexit:1", true},
		{"the same stack", "main.ask:20 < main.main:5", "main.ask:20 < main.main:5", false},
		{"one is inside the other", "main.ask:20 < main.main:5", "main.main:5", false},
		{"two calls on one line", "main.send:20 < main.main:5", "main.receive:30 < main.main:5", false},
		{"different goroutines", "main.ask:20 < main.work:5", "main.ask:21 < main.main:6", false},
		{"no stack", "", "main.main:5", false},
	} {
		first, second := parse(t, c.first), parse(t, c.second)
		if got, reversed := first.Precedes(second), second.Precedes(first); got != c.want || reversed {
			t.Errorf("%s: got %t, and %t the other way round", c.why, got, reversed)
		}
	}
}
