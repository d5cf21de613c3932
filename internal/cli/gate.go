package cli

import (
	"errors"
	"strings"

	"github.com/goscope/goscope/internal/gate"
)

// gateExit turns what became of a command's gates into its exit status.
func gateExit(results ...gate.Result) error {
	var lines []string
	for _, r := range results {
		if r.Outcome != gate.Passed {
			lines = append(lines, r.Message)
		}
	}
	err := errors.New(strings.Join(lines, "\ngoscope: "))
	switch gate.Overall(results...) {
	case gate.Passed:
		return nil
	case gate.Tripped:
		return &exitError{exitGate, err}
	default:
		return &exitError{exitFailure, err}
	}
}
