package compare

import (
	"github.com/goscope/goscope/internal/stack"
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

// matchFindings pairs the findings of one id, the closest places first.
// One that the other side has only as a symptom has neither come nor gone.
func matchFindings(before, after []verdict.Finding) *Findings {
	olds, news := entriesOf(before, false), entriesOf(after, false)
	for _, alike := range []func(was, is *entry) bool{
		func(was, is *entry) bool { return was.culprit == is.culprit && was.inside == is.inside },
		func(was, is *entry) bool { return was.culprit == is.culprit && was.culprit != "" },
		func(was, is *entry) bool { return was.inside == is.inside && was.inside != "" },
		// The code may have been renamed. Among several places, nothing tells which became which.
		func(was, _ *entry) bool { return places(olds, was.ID) == 1 && places(news, was.ID) == 1 },
	} {
		pair(olds, news, alike)
	}

	f := &Findings{Went: unpaired(olds), Came: unpaired(news), Stayed: []Stayed{}}
	for _, is := range news {
		if was := is.partner; was != nil && (!was.isSymptom || !is.isSymptom) {
			f.Stayed = append(f.Stayed, Stayed{was.Finding, is.Finding, was.culprit != is.culprit})
		}
	}
	return f
}

// entry is a finding of one side, while it is matched.
type entry struct {
	verdict.Finding
	// The names are tidy, so that a function is still itself in its module's next major version.
	culprit, inside string
	isSymptom       bool
	partner         *entry
}

// entriesOf lists causes before symptoms, which gives them the first choice of a partner.
func entriesOf(findings []verdict.Finding, areSymptoms bool) (entries []*entry) {
	for _, f := range findings {
		entries = append(entries, &entry{
			Finding: f, culprit: stack.Tidy(f.Culprit.Func), inside: stack.Tidy(f.Inside.Func), isSymptom: areSymptoms,
		})
	}
	for _, f := range findings {
		entries = append(entries, entriesOf(f.Symptoms, true)...)
	}
	return entries
}

func pair(olds, news []*entry, alike func(was, is *entry) bool) {
	for _, was := range olds {
		for _, is := range news {
			if was.partner == nil && is.partner == nil && was.ID == is.ID && alike(was, is) {
				was.partner, is.partner = is, was
			}
		}
	}
}

func places(entries []*entry, id verdict.ID) (n int) {
	for _, e := range entries {
		if e.ID == id {
			n++
		}
	}
	return n
}

func unpaired(entries []*entry) []verdict.Finding {
	findings := []verdict.Finding{}
	for _, e := range entries {
		if e.partner == nil && !e.isSymptom {
			findings = append(findings, e.Finding)
		}
	}
	return findings
}
