// Verdicts scores goscope's findings on programs with one planted problem, on
// their fixed twins and on healthy programs. docs/findings.md has the result.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/diagnose"
)

var (
	goscope = flag.String("goscope", "bin/goscope", "the `binary` to score")
	dir     = flag.String("dir", "bin/verdicts", "keep recordings in this `folder`, and use those that are there")
	procs   = flag.String("procs", "1,2,8", "the `values` of GOMAXPROCS")
	only    = flag.String("run", "", "only the programs whose path or finding matches this `regexp`")
	verbose = flag.Bool("v", false, "print right verdicts too")
)

// expectation is a program, and unless it is healthy its problem and the functions that may be named.
type expectation struct {
	Program string
	Finding diagnose.ID
	Culprit []string
	// NeedsCores says that one processor leaves the problem no time to cost.
	NeedsCores bool `json:"needs_cores"`
}

type score struct{ right, all int }

func main() {
	flag.Parse()
	var expected []expectation
	text, err := os.ReadFile("bench/verdicts/expected.json")
	if err = cmp.Or(err, json.Unmarshal(text, &expected)); err != nil {
		log.Fatal(err)
	}
	chosen := regexp.MustCompile(*only)
	for p := range strings.SplitSeq(*procs, ",") {
		for _, input := range []string{"recording", "bare trace"} {
			scores := map[string]*score{"slow": {}, "fixed": {}, "healthy": {}}
			for _, e := range expected {
				if chosen.MatchString(e.Program + " " + string(e.Finding)) {
					e.judge(p, input, scores)
				}
			}
			fmt.Printf("GOMAXPROCS=%s, %s:", p, input)
			for _, kind := range []string{"slow", "fixed", "healthy"} {
				fmt.Printf("  %s %d of %d", kind, scores[kind].right, scores[kind].all)
			}
			fmt.Println()
		}
	}
}

func (e expectation) judge(procs, input string, scores map[string]*score) {
	kinds := []string{"slow", "fixed"}
	if e.Finding == "" {
		kinds = []string{"healthy"}
	}
	for _, kind := range kinds {
		path := e.record(procs, kind)
		if input != "recording" {
			path = filepath.Join(path, "trace.out")
		}
		findings := findingsOf(path)
		right := len(findings) == 0
		if kind == "slow" && (procs != "1" || !e.NeedsCores) {
			right = !right && findings[0].ID == e.Finding && slices.Contains(e.Culprit, findings[0].Culprit.Func)
		}
		if scores[kind].all++; right {
			scores[kind].right++
		}
		if !right || *verbose {
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprintf("%s in %s", f.ID, f.Culprit.Func))
			}
			fmt.Printf("  %-5t %s (%s): %s\n", right, path, e.Finding, strings.Join(got, ", "))
		}
	}
}

func (e expectation) record(procs, kind string) string {
	path := filepath.Join(*dir, procs, filepath.Base(e.Program)+"-"+kind)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	cmd := exec.Command(*goscope, "run", "-duration", "20s", "-o", path, "./"+e.Program)
	if kind == "fixed" {
		cmd.Args = append(cmd.Args, "-fixed")
	}
	cmd.Env = append(os.Environ(), "GOMAXPROCS="+procs)
	if out, err := cmd.CombinedOutput(); err != nil && (e.Finding != diagnose.Deadlock || kind != "slow") {
		log.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return path
}

func findingsOf(path string) []diagnose.Finding {
	var report struct{ Findings []diagnose.Finding }
	out, err := exec.Command(*goscope, "report", "-json", "-no-compiler", path).Output()
	if err = cmp.Or(err, json.Unmarshal(out, &report)); err != nil {
		log.Fatalf("report on %s: %v", path, err)
	}
	return report.Findings
}
