package profile

import (
	"regexp"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/stack"
)

// Filter chooses samples. Its zero value keeps all.
type Filter struct {
	// A sample must have a function that matches Focus, and none that matches Ignore.
	Focus, Ignore *regexp.Regexp
	// Labels gives, for each key, the values of which a sample must have one.
	Labels map[string][]string
}

// IsZero reports whether the filter keeps all samples.
func (f Filter) IsZero() bool { return f.Focus == nil && f.Ignore == nil && len(f.Labels) == 0 }

// Keep drops the samples that a filter does not choose.
func (p *Profile) Keep(f Filter) {
	if f.IsZero() {
		return
	}
	focus, ignore := matcher(f.Focus), matcher(f.Ignore)
	keeps := func(calls stack.Stack, labels map[string][]string) bool {
		for key, wanted := range f.Labels {
			if !slices.ContainsFunc(labels[key], func(value string) bool { return slices.Contains(wanted, value) }) {
				return false
			}
		}
		return (f.Focus == nil || slices.ContainsFunc(calls, focus)) &&
			(f.Ignore == nil || !slices.ContainsFunc(calls, ignore))
	}
	p.Samples = slices.DeleteFunc(p.Samples, func(s Sample) bool { return !keeps(s.Stack, s.AllLabels()) })
	if p.file == nil {
		return
	}
	// The file has more samples: those with a value in another measure only.
	p.file = &File{data: p.file.data.Copy(), Type: p.file.Type, AsItIs: p.file.AsItIs}
	p.file.data.Sample = slices.DeleteFunc(p.file.data.Sample, func(s *pprof.Sample) bool {
		return !keeps(stackOf(s), cleanLabels(s.Label))
	})
}

// matcher tests frames against a pattern, and each function once.
func matcher(pattern *regexp.Regexp) func(stack.Frame) bool {
	known := map[string]bool{}
	return func(f stack.Frame) bool {
		matches, ok := known[f.Func]
		if !ok {
			matches = pattern.MatchString(f.Func)
			known[f.Func] = matches
		}
		return matches
	}
}
