package recording

import (
	"regexp"
	"strings"
)

// BenchFlag is followed by the pattern of the benchmarks that a test binary runs.
const BenchFlag = "-test.bench="

var workFlag = regexp.MustCompile(`^-test\.(benchtime|count|cpu)=[\d.,]+(x|[nuµm]?s|m|h)?$`)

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
