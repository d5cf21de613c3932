package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/lab/result"
)

func pacingSentence(r *result.Result) string {
	how := "more"
	if r.Treated.GCCycles < r.Baseline.GCCycles {
		how = "less"
	}
	outcome := ChangeText(r.Wall) + " becomes " + ChangeText(r.GCControlled.Wall)
	if r.GCControlled.Verdict == result.TooFewRuns {
		outcome = "there were too few runs"
	}
	control := "with pacing made equal"
	if slices.Contains(r.Notes, result.UnequalPacing) {
		control = "with pacing brought as close as it goes"
	}
	return fmt.Sprintf("With the profiler on, the GC ran %s often (%s cycles per operation against %s); %s, %s.",
		how, rateText(r.Treated.GCCycles), rateText(r.Baseline.GCCycles), control, outcome)
}

var noteMeanings = []struct {
	note    result.Note
	meaning string
}{
	{result.GCPacingUnmeasured, "The GC ran more often on one side, and the run ended before that could be " +
		"separated out."},
	{result.UnequalPacing, "Pacing could not be made equal. Mostly the garbage is the profiler's own, and " +
		"collecting it is a true cost."},
	{result.MostlyWaiting, "The benchmark mostly waits, and waits go on between its turns, so its times are too " +
		"low. Use -method long."},
	{result.FewGCCycles, "A process saw under 3 GC cycles. If the workload allocates, raise -duration."},
	{result.FewCollections, "A process saw under 3 collections. Raise -duration or lower -period."},
	{result.MuchCollecting, "Collecting took over a fifth of the time, far more than in production, and cpu and " +
		"trace are off meanwhile. Raise -duration."},
	{result.Unconfirmed, "The interval leaves out 0, but not by enough to rule out chance. " +
		"Measure it alone, with more runs."},
	{result.Unfinished, "The run ended before this comparison did; -resume continues it."},
}

// overheadNote is a note in use. Of names the results that have it.
type overheadNote struct{ Name, Meaning, Of string }

func (o Overhead) titles() []string {
	titles := o.workloadNames()
	for i, r := range o.Results {
		titles[i] = subjectTitle(titles[i], r.Subject)
	}
	return titles
}

func (o Overhead) pacingNotes() (notes []overheadNote) {
	for i, title := range o.titles() {
		if r := o.Results[i]; r.GCControlled != nil && r.Baseline != nil {
			notes = append(notes, overheadNote{string(result.GCPacing), pacingSentence(r), title})
		}
	}
	return notes
}

func (o Overhead) explainedNotes() (notes []overheadNote) {
	all := o.titles()
	for _, n := range noteMeanings {
		var titles []string
		for i, r := range o.Results {
			if slices.Contains(r.Notes, n.note) {
				titles = append(titles, all[i])
			}
		}
		if len(titles) > 0 {
			notes = append(notes, overheadNote{string(n.note), n.meaning, someOf(titles, len(all))})
		}
	}
	return notes
}

func someOf(titles []string, all int) string {
	const most = 12
	switch {
	case len(titles) > 1 && len(titles) == all:
		return "every comparison"
	case len(titles) > most:
		return fmt.Sprintf("%d comparisons, which -json names", len(titles))
	}
	return strings.Join(titles, "; ")
}
