package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// Subject is what a person waits for.
type Subject string

// The subjects.
const (
	OfElapsed Subject = "elapsed"
	OfTasks   Subject = "tasks"
)

// Answer says what the subject's time went on. docs/reference/json.md documents its fields.
type Answer struct {
	Subject Subject       `json:"subject"`
	Summary string        `json:"summary"`
	Time    time.Duration `json:"time_ns"`
	// Parts add up to Time. The largest is first.
	Parts []AnswerPart `json:"parts"`
}

// AnswerPart is the time in one state at one place. That of a state which is spread thinly has no place.
type AnswerPart struct {
	State   string        `json:"state"`
	Time    time.Duration `json:"time_ns"`
	Culprit stack.Place   `json:"culprit,omitzero"`
	Inside  stack.Place   `json:"inside,omitzero"`
}

func (f *facts) answer() *Answer {
	all, opening := f.elapsed.parts, fmt.Sprintf("Of %s, the program spent", units.Duration(f.elapsed.time))
	if f.subject == OfTasks {
		all = nil
		var count int64
		for _, a := range f.taskAccounts() {
			all = append(all, a.parts.scaledTo(a.of.Total)...)
			count += a.of.Count - a.of.Incomplete
		}
		opening = fmt.Sprintf("The program's %s took %s on average. They spent",
			units.Plural(count, "task"), units.Duration(all.total()/time.Duration(count)))
	}
	if all.total() <= 0 {
		return nil
	}
	answer := &Answer{Subject: f.subject, Time: all.total(), Parts: f.answerParts(all)}
	answer.Summary = opening + " " + answer.largest() + "."
	return answer
}

func (f *facts) answerParts(all parts) (list []AnswerPart) {
	byState := map[string]parts{}
	for _, p := range all {
		byState[p.State] = append(byState[p.State], p)
	}
	least := scaled(all.total(), negligible)
	for _, state := range slices.Sorted(maps.Keys(byState)) {
		rest := byState[state].total()
		if rest >= least {
			for _, s := range f.byPlace(byState[state]) {
				if time := s.parts.total(); time >= least {
					list = append(list, AnswerPart{state, time, s.Culprit, s.Inside})
					rest -= time
				}
			}
		}
		if rest > 0 {
			list = append(list, AnswerPart{State: state, Time: rest})
		}
	}
	slices.SortStableFunc(list, func(a, b AnswerPart) int { return cmp.Compare(b.Time, a.Time) })
	return list
}

// largest words the first few parts.
func (a *Answer) largest() string {
	const (
		mostNamed = 3
		minor     = 0.1
	)
	var phrases []string
	for i, p := range a.Parts {
		if i == mostNamed || i > 0 && ratio(p.Time, a.Time) < minor {
			break
		}
		phrase := units.Share(p.Time, a.Time) + " " + activity(p.State)
		if p.Culprit.Func != "" {
			phrase += " in " + name(p.Culprit)
		}
		if p.Inside.Func != "" && p.Inside != p.Culprit {
			phrase += " (inside " + name(p.Inside) + ")"
		}
		phrases = append(phrases, phrase)
	}
	if last := len(phrases) - 1; last > 0 {
		return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
	}
	return phrases[0]
}
