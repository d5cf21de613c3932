package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/goscope/goscope/internal/verdict"
)

// program is a case. Unless it is healthy, it has the ids and functions that its first finding may have.
type program struct {
	Program         string
	Findings        []verdict.ID
	Culprit, Inside []string
	// Source is where the bug of a published module is told of. A planted problem has none.
	Source string
	// Timed says that the program runs for a set time, so that its twin does more instead of ending sooner.
	Timed bool
	// NeedsCores says that one processor leaves the problem no time to cost.
	NeedsCores bool `json:"needs_cores"`
}

type variant string

const (
	slow    variant = "slow"
	fixed   variant = "fixed"
	healthy variant = "healthy"
)

func readCases(file string, only *regexp.Regexp) (cases []program, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return slices.DeleteFunc(cases, func(p program) bool {
		return !only.MatchString(fmt.Sprint(p.Program, p.Findings))
	}), nil
}

func (p program) variants() []variant {
	if len(p.Findings) == 0 {
		return []variant{healthy}
	}
	return []variant{slow, fixed}
}

func (p program) name(v variant) string { return filepath.Base(p.Program) + "-" + string(v) }

// isNamedBy reports whether the first finding has an accepted id and accepted places.
func (p program) isNamedBy(findings []verdict.Finding) bool {
	if len(findings) == 0 {
		return false
	}
	first := findings[0]
	return slices.Contains(p.Findings, first.ID) && slices.Contains(p.Culprit, first.Culprit.Func) &&
		(len(p.Inside) == 0 || slices.Contains(p.Inside, first.Inside.Func))
}

// isClearedBy reports whether there is no finding but a hot spot. The twin
// of a real bug may have other problems, so there only its own must be gone.
func (p program) isClearedBy(findings []verdict.Finding) bool {
	unwanted := verdict.IDs()
	if p.Source != "" && len(p.Findings) > 0 {
		unwanted = slices.Clone(p.Findings)
	}
	unwanted = slices.DeleteFunc(unwanted, func(id verdict.ID) bool { return id == verdict.CPUHotspot })
	return len(verdict.Matching(findings, unwanted)) == 0
}
