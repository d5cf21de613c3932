package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// The methods here return nil and no error for what a recording does not have.

// HasTrace reports whether there is an execution trace to open.
func (r *Recording) HasTrace() bool {
	if r.folder == nil {
		return r.trace != nil
	}
	_, err := fs.Stat(r.folder, TraceFile)
	return !errors.Is(err, fs.ErrNotExist)
}

// manifest is empty if there is none, since either way nothing is known.
func (r *Recording) manifest() *Manifest { return cmp.Or(r.Manifest, &Manifest{}) }

// HasMoreThanTrace reports whether the manifest lists profiles or metrics.
func (r *Recording) HasMoreThanTrace() bool {
	isMore := func(f FileEntry) bool { return f.Kind != KindTrace && f.Kind != KindPerf }
	return slices.ContainsFunc(r.manifest().Files, isMore)
}

// CPUHz returns the rate of the trace's CPU samples, or 0 if the manifest does not say.
func (r *Recording) CPUHz() int { return min(max(0, r.manifest().Rates.CPUHz), 1e9) }

// Modules returns those that the program was built from, or none if the manifest does not say.
func (r *Recording) Modules() stack.Modules { return r.manifest().Modules }

// LoneType returns the type of profile that the input is, if it is a single profile or dump.
func (r *Recording) LoneType() profile.Type {
	switch {
	case r.profile != nil:
		return r.profile.PreferredType()
	case r.dump != nil:
		return r.dump.Type
	case r.perf != nil:
		return profile.Perf
	}
	return ""
}

// LoneProfile returns the profile that is the whole input.
func (r *Recording) LoneProfile() *profile.File { return r.profile }

// Dump reads the full goroutine dump, with the earlier ones of its process.
func (r *Recording) Dump() (*dump.Dump, error) {
	if r.folder == nil || r.bundledDump != nil {
		return cmp.Or(r.dump, r.bundledDump), nil
	}
	last, err := parseFile(r.folder, DumpFile, dump.Parse)
	if last == nil {
		return nil, err
	}
	entries, _ := fs.ReadDir(r.folder, earlierDumps) // usually there is no such folder
	for _, entry := range slices.Backward(entries) {
		name, first := path.Join(earlierDumps, entry.Name()), last.Series()[0]
		if KindOf(name) != KindDump {
			continue
		}
		if earlier, _ := parseFile(r.folder, name, dump.Parse); earlier != nil && first.Follows(earlier) {
			first.Earlier = earlier
		} else {
			last.Warnings = append(last.Warnings, "left out "+name+": it is no earlier dump of the same process")
		}
	}
	return last, nil
}

var earlierDumpName = regexp.MustCompile(`^\d{4}\.txt$`)

// Metrics reads and sums up the runtime metrics.
func (r *Recording) Metrics() (*metrics.Summary, error) {
	if r.folder == nil {
		return r.metrics, nil
	}
	return parseFile(r.folder, MetricsFile, metrics.Summarize)
}

func parseFile[T any](folder fs.FS, name string, parse func(io.Reader) (*T, error)) (*T, error) {
	if folder == nil { // the input is a single file
		return nil, nil
	}
	f, err := folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, describe(name, err)
	}
	defer f.Close()
	parsed, err := parse(f)
	if err != nil {
		return nil, describe(name, err)
	}
	return parsed, nil
}

func parseProfile(folder fs.FS, name string, kind FileKind) (*profile.File, error) {
	return parseFile(folder, name, func(r io.Reader) (*profile.File, error) {
		file, err := profile.Parse(r)
		if err == nil && !file.Fits(profile.Type(kind)) {
			return nil, fmt.Errorf("it is not a %s profile", kind)
		}
		return file, err
	})
}

// mostFailures ends the search for a periodic profile that can be read.
const mostFailures = 3

// Profile returns the profile of a kind for the recording's window. It may
// return one beside an error, if other files made up for a damaged one.
func (r *Recording) Profile(kind FileKind) (*profile.File, error) {
	if r.folder == nil {
		if r.profile != nil && r.profile.Is(profile.Type(kind)) {
			return r.profile, nil
		}
		return nil, nil
	}
	file, failure := parseProfile(r.folder, ProfileFile(kind), kind)
	isDelta := file != nil && file.Duration() > 0
	if file == nil {
		var err error
		file, err = r.fromPeriodic(kind)
		if failure != nil && file != nil {
			failure = fmt.Errorf("%w; the periodic profiles stand in for it", failure)
		}
		failure = cmp.Or(failure, err)
	}
	if file == nil || isDelta || kind != KindHeap && kind != KindBlock && kind != KindMutex {
		return file, failure
	}
	opening, err := parseProfile(r.folder, PeriodicFile(kind, 0), kind)
	if opening == nil || !opening.Time().Before(file.Time()) {
		return file, cmp.Or(failure, err)
	}
	delta, err := file.Since(opening)
	if err != nil {
		return file, cmp.Or(failure, err)
	}
	return delta, failure
}

var periodicName = regexp.MustCompile(`^\d{4,}\.pprof$`)

// periodicFiles lists those of a kind, oldest first.
func (r *Recording) periodicFiles(kind FileKind) (names []string) {
	entries, _ := fs.ReadDir(r.folder, string(kind)) // usually there is no such folder
	for _, entry := range entries {
		if periodicName.MatchString(entry.Name()) {
			names = append(names, path.Join(string(kind), entry.Name()))
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) })
	return names
}

func (r *Recording) fromPeriodic(kind FileKind) (whole *profile.File, failure error) {
	failures := 0
	for _, name := range slices.Backward(r.periodicFiles(kind)) {
		file, err := parseProfile(r.folder, name, kind)
		if file != nil && whole != nil {
			file, err = profile.Merge(file, whole)
		}
		failure = cmp.Or(failure, err)
		if file != nil {
			whole = file
		} else {
			failures++
		}
		if whole != nil && kind != KindCPU || failures == mostFailures {
			break
		}
	}
	return whole, failure
}

// readLone finds out what a single file is, and reads it unless it is a trace or from perf.
func (r *Recording) readLone(file *File) (err error) {
	notTrace := file.checkIsTrace()
	isText := plaintext.PrefixLen(file.head) == len(file.head)
	switch {
	case notTrace == nil:
		r.trace = file
		return nil
	case len(file.head) == 0:
		return notTrace
	case perf.IsData(file.head), perf.IsScript(file.head):
		r.perf = file
		return nil
	case metrics.IsFile(file.head):
		r.metricsFile = file
		r.metrics, err = metrics.Summarize(file.reader())
		return err
	case !isText && !hasBOM(file.head) || profile.IsText(file.head):
		r.profile, err = profile.Parse(file.reader())
		if !errors.Is(err, profile.ErrNotProfile) {
			if err == nil {
				r.profile.AsItIs = true
			}
			return err
		}
	}
	if file.listedSize > dump.MaxBytes {
		return dump.ErrTooLarge
	}
	r.dump, err = dump.Parse(file.reader())
	if errors.Is(err, dump.ErrNotDump) {
		return notTrace
	}
	return err
}

func hasBOM(head []byte) bool {
	return strings.HasPrefix(string(head), "\xff\xfe") || strings.HasPrefix(string(head), "\xfe\xff")
}
