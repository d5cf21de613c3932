package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// Report is the JSON of 'goscope bench'. docs/reference/bench.md documents its fields.
type Report struct {
	Schema   int                 `json:"schema"`
	Warnings []string            `json:"warnings"`
	Base     Base                `json:"base"`
	Machine  machine.Description `json:"machine"`
	Results  []*Result           `json:"results"`
	LeftOut  []Omission          `json:"left_out"`
	// Recordings is nil if none were made.
	Recordings *Recordings `json:"recordings,omitempty"`
}

// Base is the revision, as it was named and as git has resolved that.
type Base struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

// Recordings are the two folders that the explanations come from.
type Recordings struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Result is what became of one benchmark, and why.
type Result struct {
	result.Revised
	// Functions are those whose time changed most.
	Functions []Function        `json:"functions"`
	Came      []verdict.Finding `json:"came"`
	Went      []verdict.Finding `json:"went"`
}

// HasChanged reports whether it is slower or faster.
func (r *Result) HasChanged() bool { return r.Verdict == result.Slower || r.Verdict == result.Faster }

// Function is the time per operation in one function, and in the code of Go's library that it calls.
type Function struct {
	stack.Place
	Old float64 `json:"old_ns"`
	New float64 `json:"new_ns"`
}

// Omission is a benchmark that could not be compared. Without a name, it is all of a package's.
type Omission struct {
	Name    string `json:"name,omitempty"`
	Package string `json:"package"`
	Why     Why    `json:"why"`
	Error   string `json:"error,omitempty"`
}

// Why is the reason for an omission.
type Why string

// The reasons.
const (
	New         Why = "new"
	Gone        Why = "gone"
	FailsInBase Why = "fails-in-base"
	FailsInTree Why = "fails-in-tree"
	Failed      Why = "failed" // while it was measured
	NotReached  Why = "not-reached"
)

// IsFailure reports whether there was something to compare.
func (o Omission) IsFailure() bool { return o.Why != New && o.Why != Gone }

func (o Omission) String() string {
	name := o.Name + " of " + o.Package
	if o.Name == "" {
		name = "package " + o.Package
	}
	text := name + " " + map[Why]string{
		New: "is new", Gone: "is gone", FailsInBase: "fails at the base", FailsInTree: "fails in the working tree",
		Failed: "failed while it was measured", NotReached: "was not reached",
	}[o.Why]
	cause, _, _ := strings.Cut(o.Error, "\ngoroutine ") // a panic's stack
	return plaintext.Clean(strings.TrimSuffix(text+": "+strings.Join(strings.Fields(cause), " "), ": "))
}

func newReport(base string) *Report {
	return &Report{
		Schema: result.Schema, Base: Base{Name: base}, Machine: machine.This().Describe(),
		Warnings: []string{}, Results: []*Result{}, LeftOut: []Omission{},
	}
}

// Failures returns the omissions that are.
func (r *Report) Failures() []Omission {
	return slices.DeleteFunc(slices.Clone(r.LeftOut), func(o Omission) bool { return !o.IsFailure() })
}

func (r *Report) leaveOut(w overhead.Workload, why Why, cause string) {
	o := Omission{w.Name, w.Package, why, strings.TrimPrefix(cause, "the benchmarks of "+w.Package+": ")}
	r.LeftOut, r.Warnings = append(r.LeftOut, o), append(r.Warnings, o.String())
}

func (r *Report) add(set *store.Set) {
	for _, m := range set.Measurements {
		if m.Failure != "" {
			r.leaveOut(m.Job.Workload, Failed, m.Failure)
		} else if m.Plain.Runs() == 0 {
			r.leaveOut(m.Job.Workload, NotReached, "")
		}
	}
	for _, revised := range result.OfRevisions(set) {
		r.Results = append(r.Results,
			&Result{Revised: revised, Functions: []Function{}, Came: []verdict.Finding{}, Went: []verdict.Finding{}})
		if was, is := revised.Raw.Plain.Baseline[0].GoVersion, revised.Raw.Plain.Treated[0].GoVersion; was != is {
			r.Warnings = uniq.Append(r.Warnings,
				fmt.Sprintf("the base is built by %s, and the working tree by %s", was, is))
		}
	}
}
