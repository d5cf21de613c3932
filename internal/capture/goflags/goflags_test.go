package goflags

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func describe(c Command) string {
	var flags []string
	for _, f := range c.Flags {
		flags = append(flags, f.Name+":"+f.Value)
	}
	return fmt.Sprint(flags, c.Packages, c.Rest)
}

func leading(t *testing.T, line string) (Flags, []string) {
	t.Helper()
	flags, rest, err := Leading(strings.Fields(line), "duration")
	if err != nil {
		t.Fatal(err)
	}
	return flags, rest
}

func TestParseRun(t *testing.T) {
	for line, want := range map[string]string{
		"":                                "[] [] []",
		"-race --tags a -p=2 . -tags b":   "[race: tags:a p:2] [.] [-tags b]",
		"-duration 1s a.go b.go x c.go":   "[duration:1s] [a.go b.go] [x c.go]",
		"./tool a.go":                     "[] [./tool] [a.go]",
		"-ldflags -s -- ./tool -- -":      "[ldflags:-s] [./tool] [-- -]",
		"-new-flag=1 example.com/tool@v1": "[new-flag:1] [example.com/tool@v1] []",
	} {
		if got := describe(ParseRun(leading(t, line))); got != want {
			t.Errorf("%q gives %s, want %s", line, got, want)
		}
	}
}

func TestParseTest(t *testing.T) {
	for _, tc := range []struct {
		line, want string
		onePackage bool
	}{
		{"", "[] [] []", true},
		{"-v -run X ./a ./b -race", "[v: run:X race:] [./a ./b] []", false},
		{"./... -test.count 3", "[count:3] [./...] []", false},
		{"std", "[] [std] []", false},
		{"a_test.go b.go", "[] [a_test.go b.go] []", true},
		{". -own value -toolexec x", "[own:value toolexec:x] [.] []", true},
		{". -own=1 word -count 2", "[own:1] [.] [word -count 2]", true},
		{"-own value", "[own:value] [] []", true},
		{". -args -count 2", "[] [.] [-args -count 2]", true},
		{". -- -count 2", "[] [.] [-- -count 2]", true},
	} {
		c, err := ParseTest(leading(t, tc.line))
		if got := describe(c); err != nil || got != tc.want || c.OnePackage() != tc.onePackage {
			t.Errorf("%q gives %s, one package %v, error %v; want %s, %v", tc.line, got, c.OnePackage(), err, tc.want,
				tc.onePackage)
		}
	}
}

func TestFlags(t *testing.T) {
	flags, _ := leading(t, "-tags a -v -race -count=2 -tags=b")
	if value, _ := flags.Lookup("tags"); value != "b" {
		t.Errorf("-tags is %q, want the last one given", value)
	}
	if got := strings.Join(flags.Compilation().Without("race").Args(), " "); got != "-tags a -tags=b" {
		t.Errorf("the flags kept are %q", got)
	}
	if _, _, err := Leading([]string{"-tags"}); err == nil {
		t.Error("-tags was taken without a value")
	}
}

func TestQuoting(t *testing.T) {
	words := []string{`C:\Program Files\x`, "it's", `"so"`, "", "plain"}
	joined, err := Join(words...)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Split(joined + "\tbare "); err != nil || !slices.Equal(got, append(words, "bare")) {
		t.Errorf("%s splits into %q, %v", joined, got, err)
	}
	if _, err := Join(`'"`); err == nil {
		t.Error("a word with both quotes was joined")
	}
	if _, err := Split("'open"); err == nil {
		t.Error("an open quote was split")
	}
}
