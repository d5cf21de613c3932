package recording

import (
	"regexp"
	"slices"
	"strings"
)

// BenchFlag is followed by the pattern of the benchmarks that a test binary runs.
const BenchFlag = "-test.bench="

var workFlag = regexp.MustCompile(`^-test\.(benchtime|count|cpu|timeout)=([\d.,]+(x|[nuµm]?s|m|h)?)+$`)

// CountsWork reports whether an argument is a flag of package testing that says how much to run, in numbers.
func CountsWork(arg string) bool { return workFlag.MatchString(arg) }

// PublicCommand returns the program's name and, of a test binary, the flags that gates go by.
func (m *Manifest) PublicCommand() (words []string) {
	for i, word := range m.Command {
		if i == 0 || CountsWork(word) || strings.HasPrefix(word, BenchFlag) {
			words = append(words, word)
		}
	}
	return words
}

// TestFlag returns the value of a flag of package testing, as the go command hands it to a test binary.
func (m *Manifest) TestFlag(name string) string {
	for _, arg := range slices.Backward(m.Command) {
		if value, ok := strings.CutPrefix(arg, "-test."+name+"="); ok {
			return value
		}
	}
	return ""
}

// IsTest reports whether the program is a test binary.
func (m *Manifest) IsTest() bool {
	return slices.ContainsFunc(m.Command, func(arg string) bool { return strings.HasPrefix(arg, "-test.") })
}
