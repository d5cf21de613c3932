package compare

import (
	"slices"

	"github.com/goscope/goscope/internal/verdict"
)

// Findings sorts those of both sides by what became of them.
type Findings struct {
	Came   []verdict.Finding `json:"came"`
	Went   []verdict.Finding `json:"went"`
	Stayed []Stayed          `json:"stayed"`
}

// Stayed is a finding that both sides have.
type Stayed struct {
	Old            verdict.Finding `json:"old"`
	New            verdict.Finding `json:"new"`
	CulpritChanged bool            `json:"culprit_changed"`
}

func (c *Comparison) compareFindings() {
	was, is := c.old, c.new
	switch {
	case !c.inBoth("findings", was.Findings != nil, is.Findings != nil):
	case (was.Trace == nil) != (is.Trace == nil):
		c.leaveOut("findings", "most need a trace, and only one side has it")
	case is.Trace == nil && len(was.Findings)+len(is.Findings) == 0:
		c.leaveOut("findings", "most need a trace")
	default:
		c.Findings = matchFindings(was.Findings, is.Findings)
		if was.evidence() != is.evidence() && len(c.Findings.Came)+len(c.Findings.Went) > 0 {
			c.caveat("the two hold different kinds of data, so a finding may have come or gone for that alone")
		}
	}
}

// evidence says which kinds of data the rules had, besides the trace.
func (in *Input) evidence() [5]bool {
	d := in.Digest
	return [...]bool{d.CPUProfile != nil, d.Memory != nil, d.Contention != nil, d.Stacks != nil, d.Metrics != nil}
}

// matchFindings pairs findings by id, first those that also name the same function.
// One that the other side has only as a symptom has neither come nor gone.
func matchFindings(before, after []verdict.Finding) *Findings {
	f := &Findings{Went: append([]verdict.Finding{}, before...), Came: append([]verdict.Finding{}, after...), Stayed: []Stayed{}}
	oldSymptoms, newSymptoms := symptomsOf(before), symptomsOf(after)
	for _, sides := range [][2]*[]verdict.Finding{{&f.Went, &f.Came}, {&f.Went, &newSymptoms}, {&oldSymptoms, &f.Came}} {
		f.pair(sides[0], sides[1], true)
		f.pair(sides[0], sides[1], false)
	}
	return f
}

// pair moves the findings that match from two lists to Stayed.
func (f *Findings) pair(olds, news *[]verdict.Finding, sameCulprit bool) {
	*olds = slices.DeleteFunc(*olds, func(was verdict.Finding) bool {
		i := slices.IndexFunc(*news, func(is verdict.Finding) bool {
			return is.ID == was.ID && (is.Culprit.Func == was.Culprit.Func) == sameCulprit
		})
		if i >= 0 {
			f.Stayed = append(f.Stayed, Stayed{was, (*news)[i], !sameCulprit})
			*news = slices.Delete(*news, i, i+1)
		}
		return i >= 0
	})
}

func symptomsOf(findings []verdict.Finding) (symptoms []verdict.Finding) {
	for _, f := range findings {
		symptoms = slices.Concat(symptoms, f.Symptoms, symptomsOf(f.Symptoms))
	}
	return symptoms
}
