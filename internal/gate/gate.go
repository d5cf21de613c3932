// Package gate decides whether a gate passed, tripped or could not be judged. docs/jobs/gate.md has the rules.
package gate

import "slices"

// Outcome is what became of a gate.
type Outcome string

// The outcomes.
const (
	Passed    Outcome = "passed"
	Tripped   Outcome = "tripped"
	NotJudged Outcome = "not-judged"
)

// Result is the outcome of one gate. Unless that passed, Message says why.
type Result struct {
	Outcome Outcome
	Message string
}

// decide takes what shows that a limit was broken, and what evidence is missing. Either may be empty.
// What was seen stands whatever else is missing, but only whole evidence passes.
func decide(broken, missing string) Result {
	switch {
	case broken != "":
		return Result{Tripped, broken}
	case missing != "":
		return Result{NotJudged, missing}
	}
	return Result{Outcome: Passed}
}

// Overall is the outcome of a command with several gates. One that could not be judged
// outranks one that tripped, so that accepting the growth does not hide the gap.
func Overall(results ...Result) Outcome {
	for _, outcome := range []Outcome{NotJudged, Tripped} {
		if slices.ContainsFunc(results, func(r Result) bool { return r.Outcome == outcome }) {
			return outcome
		}
	}
	return Passed
}
