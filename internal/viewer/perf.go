package viewer

import (
	"slices"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/report"
)

// perfTypes has a type for each event that perf sampled.
func perfTypes(r *report.Report) (types []profile.Type) {
	if r.Perf == nil {
		return nil
	}
	for _, e := range r.Perf.Events {
		types = append(types, profile.PerfEvent(e.Event))
	}
	return types
}

func (one *subject) perfTypes() []profile.Type {
	if !one.HasPerf() {
		return nil
	}
	whole, err := one.whole()
	if err != nil { // the report tells it
		return nil
	}
	return perfTypes(whole)
}

func (a *About) addPerf(whole *report.Report) {
	types := perfTypes(whole)
	a.Profiles = append(slices.DeleteFunc(a.Profiles, func(t profile.Type) bool { return t == profile.Perf }), types...)
	if whole.Summary != nil {
		a.TraceTypes = slices.Concat(a.TraceTypes, types)
	}
}
