// Package trial has what the scores on services and on servers share: processes, a paced load, and the judging of a
// report against a label and against what the client saw.
package trial

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Expectation is an entry of an expected.json. With no findings it is the healthy case.
type Expectation struct {
	Problem string
	// An empty Culprit accepts any.
	Findings, Culprit []string
	// Handler is the one that suffers, unless several do.
	Handler string
	// Gross marks a problem that stands out on a busy machine too.
	Gross bool
}

// List splits a flag's value at its commas.
func List(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// Selects reports whether a list has a name. An empty list has all.
func Selects(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, name)
}

// CheckNames fails for a name that is not known.
func CheckNames(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q", what, name)
		}
	}
	return nil
}

// ReadJSON decodes a file.
func ReadJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
