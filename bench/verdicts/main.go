// Verdicts scores goscope's findings on programs with one problem, on their
// fixed twins and on healthy programs. docs/reference/findings.md has the result.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

func main() {
	goscope := flag.String("goscope", "bin/goscope", "the `binary` to score")
	list := flag.String("cases", "bench/verdicts/expected.json", "the `file` that lists the programs")
	dir := flag.String("dir", "", "keep recordings in this `folder`, and use those there (default: record afresh)")
	procs := flag.String("procs", "2", "the `values` of GOMAXPROCS")
	inputs := flag.String("inputs", "recording,trace,anonymized", "what to report on")
	only := flag.String("run", "", "only the programs whose path or finding matches this `regexp`")
	verbose := flag.Bool("v", false, "print right verdicts too")
	store := flag.Bool("store", false, "replace the recordings that the tests score with the small ones of these")
	flag.Parse()

	cases, err := readCases(*list, regexp.MustCompile(*only))
	check(err)
	binary, err := filepath.Abs(*goscope)
	check(err)
	if *dir == "" {
		*dir = "bin/verdicts"
		check(os.RemoveAll(*dir))
	}
	passed := true
	for p := range strings.SplitSeq(*procs, ",") {
		folder, err := filepath.Abs(filepath.Join(*dir, p))
		check(err)
		s := scorer{goscope: binary, folder: folder, oneCore: p == "1"}
		for _, c := range cases {
			s.record(c, p)
		}
		if *store {
			s.store(cases, storedFolder)
		}
		for in := range strings.SplitSeq(*inputs, ",") {
			result, err := s.score(cases, input(in))
			check(err)
			fmt.Printf("GOMAXPROCS=%s, %s:\n%s", p, in, result.text(*verbose))
			passed = passed && (input(in) == bareTrace || result.meetsTargets())
		}
	}
	if !passed {
		log.Fatal("the score is below its targets")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
