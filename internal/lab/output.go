package lab

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// chatter is what programs print that says nothing of a failure.
	chatter = regexp.MustCompile(`^(goos: |goarch: |pkg: |cpu: |go: downloading |# |` +
		`(PASS|FAIL)$|runtime: cannot set cpu profile rate|$)`)
	// trouble is where a Go program's last words begin.
	trouble = regexp.MustCompile(`(^|\t)(panic: |fatal error: |--- FAIL)`)
)

// Quoting adds the telling lines of a program's output to an error.
func Quoting(err error, output []byte) error {
	const most = 6
	lines := strings.Split(string(output), "\n")
	lines = slices.DeleteFunc(lines, chatter.MatchString)
	from := slices.IndexFunc(lines, trouble.MatchString)
	if from < 0 {
		from = max(len(lines)-most, 0)
	}
	lines = lines[from:min(from+most, len(lines))]
	if len(lines) == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", err, strings.Join(lines, "\n"))
}
