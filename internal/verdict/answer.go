package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Subject is what a person waits for.
type Subject string

// The subjects.
const (
	OfElapsed   Subject = "elapsed"
	OfTasks     Subject = "tasks"
	OfRequests  Subject = "requests"
	OfTests     Subject = "tests"
	OfBenchmark Subject = "benchmark"
)

// Answer says what the subject's time went on. docs/reference/json.md documents its fields.
type Answer struct {
	Subject Subject       `json:"subject"`
	Summary string        `json:"summary"`
	Time    time.Duration `json:"time_ns"`
	// Tail says why the worst p99 of the requests differs from its p50.
	Tail string `json:"tail,omitempty"`
	// Serial is set for tests, if running more of them in parallel would save much.
	Serial *Serial `json:"serial,omitempty"`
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
	all, opening := f.subjectParts()
	if all.total() <= 0 {
		return nil
	}
	answer := &Answer{Subject: f.subject, Time: all.total(), Parts: f.answerParts(all)}
	answer.Summary = opening + " " + answer.largest() + "."
	switch f.subject {
	case OfElapsed:
		if f.servesUnseen() {
			answer.Summary += " Its clients' waits are not known: only net/http and grpc-go show requests."
		}
	case OfRequests:
		answer.Tail = f.worstTail()
	case OfTests:
		answer.Serial = f.serialTests()
	}
	return answer
}

// subjectParts returns the subject's time, and the start of a sentence on how it is spent.
func (f *facts) subjectParts() (all parts, opening string) {
	switch f.subject {
	case OfElapsed:
		return f.withIdleness(f.elapsed.parts), fmt.Sprintf("Of %s, the program spent", units.Duration(f.elapsed.time))
	case OfTests:
		return f.elapsed.parts, f.openingOfTests()
	}
	var count int64
	for _, a := range f.subjectAccounts() {
		all = append(all, a.withQueues().scaledTo(a.of.Total)...)
		count += a.count()
	}
	if f.subject == OfBenchmark {
		return all, openingOfBenchmarks(f.subjectAccounts(), all.total())
	}
	return all, fmt.Sprintf("The program's %s took %s on average. They spent",
		units.Plural(count, strings.TrimSuffix(string(f.subject), "s")),
		units.Duration(all.total()/time.Duration(count)))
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
					if f.subject == OfRequests && s.parts.heaviest().Call {
						s.Inside = stack.Place{} // which of a client's functions waits says nothing
					}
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

// withIdleness calls a listening program's waits for a client or a signal idle. Where it waits for those says nothing.
func (f *facts) withIdleness(all parts) parts {
	if f.Program == nil || !f.accepts() || !f.waitsForWork() {
		return all
	}
	all = all.scaledTo(all.total())
	for _, p := range all.where(func(p *part) bool { return !p.standsIn && f.onlyWaits(p) && !p.waitsForTimer() }) {
		p.State, p.Stack, p.located = critical.StateIdle, nil, nil
	}
	return all
}

// largest words the first few parts. If most of the time is idle, it goes on to the rest.
func (a *Answer) largest() string {
	first := a.Parts[0]
	if rest := a.Time - first.Time; first.State == critical.StateIdle && ratio(rest, a.Time) >= negligible {
		return units.Share(first.Time, a.Time) + " idle. Of the rest, it spent " + largestOf(a.Parts[1:], rest)
	}
	return largestOf(a.Parts, a.Time)
}

func largestOf(all []AnswerPart, whole time.Duration) string {
	// Whether a system call kept its processor is nothing to the reader of one sentence.
	var joined []AnswerPart
	for _, p := range all {
		if p.State == trace.SyscallBlocked.String() {
			p.State = trace.Syscall.String()
		}
		isSame := func(q AnswerPart) bool { return q.State == p.State && q.Culprit.Func == p.Culprit.Func }
		if i := slices.IndexFunc(joined, isSame); i >= 0 && p.State == trace.Syscall.String() {
			joined[i].Time += p.Time
		} else {
			joined = append(joined, p)
		}
	}
	slices.SortStableFunc(joined, func(a, b AnswerPart) int { return cmp.Compare(b.Time, a.Time) })
	named := 1
	for named < min(mostPlaces, len(joined)) && ratio(joined[named].Time, whole) >= minorShare {
		named++
	}
	var phrases, elsewhere []string
	for _, p := range joined[:named] {
		phrase := units.Share(p.Time, whole) + " " + p.words()
		hasPlace := func(q AnswerPart) bool { return q.State == p.State && q.Culprit.Func != "" }
		if p.Culprit.Func == "" && slices.ContainsFunc(joined[:named], hasPlace) {
			elsewhere = append(elsewhere, phrase+" elsewhere")
		} else {
			phrases = append(phrases, phrase)
		}
	}
	return listOf(append(phrases, elsewhere...))
}

// listOf takes at least one.
func listOf(phrases []string) string {
	if last := len(phrases) - 1; last > 0 {
		return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
	}
	return phrases[0]
}

func (p AnswerPart) words() string {
	words := activity(p.State)
	if p.Culprit.Func == "" {
		return words
	}
	if p.State == critical.StatePool || p.State == critical.StateLock {
		words += " while its holder was"
	}
	words += " in " + name(p.Culprit)
	if p.Inside.Func != "" && p.Inside != p.Culprit {
		words += " (inside " + name(p.Inside) + ")"
	}
	return words
}
