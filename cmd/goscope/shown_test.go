//go:build unix

package main

import (
	"archive/zip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/testenv"
)

var (
	fenced      = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	commandLine = regexp.MustCompile(`(?m)^ *(?:sudo |go run ./cmd/)?(goscope .*?)(?: +# exits (\d+)| +#.*)?$`)
	recorded    = regexp.MustCompile(`^goscope run -o (\w+) .*`)
	traceID     = regexp.MustCompile(`\b[0-9a-f]{32}\b`)
	// shape finds what a busy machine does not change: the first word of each section, and the findings' ids.
	shape = regexp.MustCompile(`(?m)^(\pL\S*)|^  \d\. (\S+)`)
)

// An example is a goscope command in a page's sh block or in the help.
type example struct {
	line   string
	status int // from the comment "# exits N"
	// shown is the page's text block, if one follows. It has whole lines of the output,
	// which it may wrap, and "..." for what it leaves out between them.
	shown string
}

func commandsIn(script string) (examples []example) {
	for _, match := range commandLine.FindAllStringSubmatch(script, -1) {
		status, _ := strconv.Atoi(match[2])
		examples = append(examples, example{line: match[1], status: status})
	}
	return examples
}

// manualExamples returns the examples of each page, in order.
func manualExamples(t *testing.T) map[string][]example {
	pages := map[string][]example{}
	for name, text := range readRepository(t, ".md") {
		if name != "README.md" && !strings.HasPrefix(name, "docs/") {
			continue
		}
		var latest []example
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			if block[1] == "text" {
				if len(latest) == 0 {
					t.Fatalf("%s shows output without a command:\n%s", name, block[2])
				}
				pages[name][len(pages[name])-1].shown = block[2]
			}
			latest = nil
			if block[1] == "sh" {
				latest = commandsIn(block[2])
				pages[name] = append(pages[name], latest...)
			}
		}
	}
	return pages
}

// matches reports whether the output has every word and figure that is shown.
func (e example) matches(output string) bool {
	words := strings.Fields(regexp.QuoteMeta(e.shown))
	pattern := strings.ReplaceAll(strings.Join(words, `\s+`), `\.\.\.`, `.*`)
	return regexp.MustCompile(`(?ms)^\s*` + pattern + `$`).MatchString(output)
}

// resembles reports whether the output has the shape of what is shown.
func (e example) resembles(output string) bool {
	pattern := "(?ms)"
	for _, match := range shape.FindAllStringSubmatch(e.shown, -1) {
		if section, id := match[1], match[2]; section != "" {
			pattern += "^" + regexp.QuoteMeta(section) + `\s.*`
		} else {
			pattern += regexp.QuoteMeta(id) + ".*"
		}
	}
	return regexp.MustCompile(pattern).MatchString(output)
}

// TestShownOutput holds what the manual shows to the recordings that testdata/record-shown.sh stored.
func TestShownOutput(t *testing.T) {
	stored, err := zip.OpenReader("testdata/shown.zip")
	check(t, err)
	defer stored.Close()
	here := place{dir: t.TempDir()}
	check(t, os.CopyFS(here.dir, stored))
	here.write(t, "go.mod", "module github.com/goscope/goscope\n\ngo 1.26\n")
	sources := []string{"examples/hotlock/main.go", "examples/catalog/main.go", "examples/deadlock/bank.txt"}
	for _, source := range sources {
		here.write(t, source, string(testenv.ReadFile(t, testenv.Root(source))))
		// A source file that is newer than the recording is not shown.
		check(t, os.Chtimes(filepath.Join(here.dir, source), time.Time{}, time.Unix(1, 0)))
	}

	checked := 0
	for page, examples := range manualExamples(t) {
		for _, e := range examples {
			if e.shown == "" {
				continue
			}
			checked++
			line := strings.NewReplacer(
				"run ./examples/hotlock", "report before", "/tmp/shop", "shop", "ID", traceID.FindString(e.shown),
			).Replace(e.line)
			line = recorded.ReplaceAllString(line, "goscope report $1")
			if out, err := here.command("sh", "-c", line).CombinedOutput(); !e.matches(string(out)) {
				t.Errorf("%s shows\n%s\nbut %s (error: %v) prints\n%s", page, e.shown, line, err, out)
			}
		}
	}
	if checked == 0 {
		t.Error("the manual shows no output")
	}
}

func TestStaleOutputIsNoticed(t *testing.T) {
	e := example{shown: "Findings  worst\n  first\n  1. stall (5ms)\n  ...\nGC  2 cycles\n"}
	for _, c := range []struct {
		output             string
		matches, resembles bool
	}{
		{"Title\nFindings  worst first\n  1. stall (5ms)\n  Fix\nGC  2 cycles\nMore\n", true, true},
		{"Findings  worst first\n  1. stall (6ms)\n  Fix\nGC  2 cycles\n", false, true},
		{"Findings  worst first\n  1. stall (5ms)\n  Fix\nGC  2 cycles, forced\n", false, true},
		{"Findings  worst first\n  1. deadlock (5ms)\n  Fix\nGC  2 cycles\n", false, false},
		{"GC  2 cycles\nFindings  worst first\n  1. stall (5ms)\n", false, false},
	} {
		if e.matches(c.output) != c.matches || e.resembles(c.output) != c.resembles {
			t.Errorf("want matches %v and resembles %v for\n%s", c.matches, c.resembles, c.output)
		}
	}
}
