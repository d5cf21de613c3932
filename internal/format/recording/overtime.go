package recording

import (
	"io"
	"iter"

	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
)

// EachReading visits the readings of the runtime metrics in order, and says what it left out.
func (r *Recording) EachReading(visit func(*metrics.Reading)) (warning string, err error) {
	if r.metricsFile != nil {
		return metrics.Each(r.metricsFile.reader(), visit)
	}
	_, err = parseFile(r.folder, MetricsFile, func(file io.Reader) (_ *struct{}, err error) {
		warning, err = metrics.Each(file, visit)
		return nil, err
	})
	return warning, err
}

// ProfilesOverTime yields what Profile returns in pieces, oldest first, as finely as the periodic files allow.
// Nothing is in two pieces. What is a state (goroutines, memory in use) is in each as it was at the piece's end.
// Like Profile, it may yield a file beside an error.
func (r *Recording) ProfilesOverTime(kind FileKind) iter.Seq2[*profile.File, error] {
	return func(yield func(*profile.File, error) bool) {
		whole, err := r.Profile(kind)
		switch {
		case whole == nil && err == nil:
		case whole == nil || err != nil || r.folder == nil:
			yield(whole, err)
		case kind == KindCPU:
			r.cpuPieces(whole, yield)
		default:
			r.snapshotPieces(kind, whole, yield)
		}
	}
}

// cpuPieces yields the periodic files only if they add up to the whole: some may be missing.
func (r *Recording) cpuPieces(whole *profile.File, yield func(*profile.File, error) bool) {
	cpuTime := func(file *profile.File) (total int64) {
		if file != nil {
			p, _ := file.Profile(profile.CPU, "") // only a named measure can be missing
			total, _ = p.Total()
		}
		return total
	}
	names, missing := r.periodicFiles(KindCPU), cpuTime(whole)
	for _, name := range names {
		file, _ := parseProfile(r.folder, name, KindCPU) // the whole makes up for a damaged one
		missing -= cpuTime(file)
	}
	if missing != 0 || len(names) == 0 {
		yield(whole, nil)
		return
	}
	for _, name := range names {
		if file, _ := parseProfile(r.folder, name, KindCPU); file != nil && !yield(file, nil) {
			return
		}
	}
}

func (r *Recording) snapshotPieces(kind FileKind, whole *profile.File, yield func(*profile.File, error) bool) {
	last, _ := parseProfile(r.folder, ProfileFile(kind), kind) // Profile has just read it, if it is there
	if last != nil && (last.Duration() > 0 || last.Time().IsZero()) {
		yield(whole, nil)
		return
	}
	var before *profile.File
	yielded := false
	next := func(file *profile.File) bool {
		piece := file
		if before != nil && (kind == KindHeap || kind == KindBlock || kind == KindMutex) {
			var err error
			piece, err = file.Since(before)
			if err != nil {
				return yield(nil, err)
			}
		}
		before, yielded = file, true
		return yield(piece, nil)
	}
	for _, name := range r.periodicFiles(kind) {
		switch file, err := parseProfile(r.folder, name, kind); {
		case file == nil:
			if !yield(nil, err) {
				return
			}
		case before != nil && !file.Time().After(before.Time()), last != nil && !file.Time().Before(last.Time()):
		case name == PeriodicFile(kind, 0):
			before = file
		case !next(file):
			return
		}
	}
	if last != nil {
		next(last)
	} else if !yielded {
		yield(whole, nil)
	}
}
