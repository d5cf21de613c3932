package anonymize

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

var (
	// A company's own toolchain has its name after the release.
	release = regexp.MustCompile(`^go1\.\d{1,3}(\.\d{1,3}|rc\d|beta\d)?`)
	signal  = regexp.MustCompile(`^SIG(HUP|INT|QUIT|ILL|TRAP|ABRT|BUS|FPE|KILL|` +
		`USR[12]|SEGV|PIPE|ALRM|TERM|XCPU|XFSZ|VTALRM|PROF|SYS)$`)

	manifestFields = strings.Fields(`format producer service version host command url trigger go_version modules
		gomaxprocs cpus rates process_start keep start end exit cpu_time_ns trace_flushed warnings files tests
		benchmarks`)
)

func oneOf[T ~string](n *Names, value T, allowed ...T) T {
	if slices.Contains(allowed, value) {
		return value
	}
	return T(n.Text(string(value)))
}

// command leaves readable the flags that gates go by.
func (n *Names) command(words []string) (renamed []string) {
	for _, word := range words {
		if pattern, ok := strings.CutPrefix(word, recording.BenchFlag); ok {
			word = recording.BenchFlag + n.Text(pattern)
		} else if !recording.CountsWork(word) {
			word = n.Text(word)
		}
		renamed = append(renamed, word)
	}
	return renamed
}

// modules renames their paths as those of their packages are.
func (n *Names) modules(old stack.Modules) stack.Modules {
	rename := func(paths []string) (renamed []string) {
		for _, module := range paths {
			renamed = append(renamed, n.folders(module))
		}
		slices.Sort(renamed) // the old order is alphabetical, which would help a guess
		return renamed
	}
	return stack.Modules{Own: rename(old.Own), Dependencies: rename(old.Dependencies), Fetched: old.Fetched}
}

// Manifest writes the manifest, if one is needed, after the other files. It is
// built field by field, so that a new field stays behind until it is added here.
func (r *Recording) Manifest(w io.Writer) error {
	if r.source.Manifest == nil && len(r.lost) == 0 {
		return nil
	}
	old := cmp.Or(r.source.Manifest, &recording.Manifest{Format: recording.Format})
	m := recording.Manifest{
		Format:   old.Format,
		Producer: oneOf(r.Names, old.Producer, recording.ByRun, recording.ByAttach, recording.ByLibrary),
		Service:  r.Text(old.Service), Version: r.Text(old.Version), Host: r.Text(old.Host),
		Command: r.command(r.words), URL: r.Text(old.URL), Trigger: r.Text(old.Trigger),
		GoVersion:  cmp.Or(release.FindString(old.GoVersion), r.Text(old.GoVersion)),
		GOMAXPROCS: old.GOMAXPROCS, CPUs: old.CPUs,
		Rates: recording.Rates{
			CPUHz: old.Rates.CPUHz, MemBytes: old.Rates.MemBytes,
			BlockNanos: old.Rates.BlockNanos, MutexFraction: old.Rates.MutexFraction,
		},
		Start: old.Start.UTC(), End: old.End.UTC(), CPUTime: old.CPUTime, TraceFlushed: old.TraceFlushed,
		Exit: recording.Exit{
			Reason: oneOf(r.Names, old.Exit.Reason,
				recording.ExitNormal, recording.ExitPanic, recording.ExitDeadlock, recording.ExitSignal,
				recording.ExitDuration),
			Status: old.Exit.Status, Signal: oneOf(r.Names, old.Exit.Signal, signal.FindString(old.Exit.Signal)),
		},
		ProcessStart: old.ProcessStart.UTC(), Keep: old.Keep,
		Modules: r.modules(old.Modules), Files: r.fileEntries(old.Files),
	}
	if old.Tests != nil {
		m.Tests = map[string]int{}
	}
	for name, runs := range old.Tests {
		test, sub, _ := strings.Cut(name, "/")
		m.Tests[path.Join(r.Text(test), r.Text(sub))] = runs
	}
	for _, run := range old.Benchmarks {
		run.Name = r.Text(run.Name)
		m.Benchmarks = append(m.Benchmarks, run)
	}
	for _, warning := range old.Warnings {
		m.Warnings = append(m.Warnings, "the recorder left a warning, anonymized as "+r.Text(warning))
	}
	for _, kind := range old.Unfetched() {
		m.Warnings = append(m.Warnings, string(kind)+": could not be fetched")
	}
	if old.Execed() {
		m.Warnings = append(m.Warnings, "the recording ends "+recording.ExecWarning)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(m)
}

func (r *Recording) fileEntries(old []recording.FileEntry) (entries []recording.FileEntry) {
	for _, name := range slices.Sorted(maps.Keys(r.lost)) {
		if !slices.ContainsFunc(old, func(f recording.FileEntry) bool { return f.Name == name }) {
			old = append(slices.Clip(old), recording.FileEntry{Name: name, Kind: recording.KindOf(name)})
		}
	}
	for _, f := range old {
		size, written := r.sizes[f.Name]
		size += r.lost[f.Name] // a file that is shorter than its entry is known not to be whole
		if !written && size == 0 {
			continue
		}
		entries = append(entries, recording.FileEntry{
			Name: f.Name, Kind: oneOf(r.Names, f.Kind, recording.KindOf(f.Name)),
			Start: f.Start.UTC(), End: f.End.UTC(), Bytes: size,
			Aggregation: oneOf(r.Names, f.Aggregation, recording.Snapshot, recording.Cumulative, recording.Delta),
		})
	}
	return entries
}

// CheckManifest warns of what Manifest leaves out of the original.
func (r *Recording) CheckManifest(entry recording.Entry) {
	var fields map[string]json.RawMessage
	in, err := entry.Open()
	if err == nil {
		defer in.Close()
	}
	if err != nil || r.source.Manifest == nil || json.NewDecoder(in).Decode(&fields) != nil {
		r.warn("left out " + entry.Name + ", which cannot be read")
		return
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		return slices.Contains(manifestFields, name)
	})
	if len(unknown) > 0 {
		r.warn("left out of the manifest: " + plaintext.Clean(strings.Join(unknown, ", ")))
	}
}
