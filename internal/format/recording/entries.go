package recording

import (
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// The names of a single file in a zip. Alone in its folder, such a file opens
// as it did by itself, which also suits a profile of no known type.
const (
	SingleProfile = "single.pprof"
	SingleDump    = "single.txt"
	SingleMetrics = "single.jsonl"
	SinglePerf    = "single.perf"
)

func holdsSingle(entries []fs.DirEntry) bool {
	return len(entries) == 1 &&
		slices.Contains([]string{SingleProfile, SingleDump, SingleMetrics, SinglePerf}, entries[0].Name())
}

// load reads a folder's manifest, or the single file that it wraps.
func (in *Input) load(r *Recording) error {
	entries, err := fs.ReadDir(r.folder, ".")
	if err != nil || !holdsSingle(entries) {
		return r.readManifest()
	}
	r.lone, err = openFile(r.folder.Open(entries[0].Name()))
	if err != nil {
		return err
	}
	r.folder, in.closers = nil, append(in.closers, r.lone)
	return r.readLone(r.lone)
}

// Entry is one file of a recording.
type Entry struct {
	Name string // inside the folder, with forward slashes
	// Open does not follow a file that has grown since it was listed.
	Open func() (io.ReadCloser, error)
}

// Entries lists every file, known or not. Apart from them it lists whatever is no file, such as a socket or a broken
// link, and what is hidden in a folder that no recorder made: that may be a project with its .git and .env.
func (r *Recording) Entries() (entries []Entry, others []string, err error) {
	if r.folder == nil {
		open := func() (io.ReadCloser, error) { return io.NopCloser(r.lone.reader()), nil }
		return []Entry{{r.loneName(), open}}, nil, nil
	}
	isRecorders := r.manifest().Format > 0
	var walk fs.WalkDirFunc
	walk = func(name string, entry fs.DirEntry, err error) error {
		hidden := !isRecorders && name != "." && strings.HasPrefix(path.Base(name), ".")
		if err != nil || entry.IsDir() && !hidden {
			return err
		}
		info, statErr := fs.Stat(r.folder, name)
		switch {
		case hidden:
			others = append(others, name)
			if entry.IsDir() {
				return fs.SkipDir
			}
		case isRegular(info, statErr):
			entries = append(entries, r.entry(name, info.Size()))
		case statErr == nil && info.IsDir() && slices.Contains(ProfileKinds, FileKind(name)):
			// It is a link, which readers follow too.
			return fs.WalkDir(r.folder, name, walk)
		default:
			others = append(others, name)
		}
		return nil
	}
	err = fs.WalkDir(r.folder, ".", walk)
	return entries, others, err
}

func (r *Recording) entry(name string, size int64) Entry {
	return Entry{name, func() (io.ReadCloser, error) {
		file, err := r.folder.Open(name)
		if err != nil {
			return nil, err
		}
		// The spare byte lets a zip's entry reach its end, where its checksum is tested.
		return struct {
			io.Reader
			io.Closer
		}{io.LimitReader(file, min(size, math.MaxInt64-1)+1), file}, nil
	}}
}

func (r *Recording) loneName() string {
	switch {
	case r.trace != nil:
		return TraceFile
	case r.profile != nil:
		return SingleProfile
	case r.metrics != nil:
		return SingleMetrics
	case r.perf != nil:
		return SinglePerf
	}
	return SingleDump
}

// Owns reports whether a name inside the recording's folder is that of a file that a recorder writes.
func (r *Recording) Owns(name string) bool {
	if r.folder == nil {
		return name == r.loneName()
	}
	return name == ManifestFile || KindOf(name) != "" ||
		slices.ContainsFunc(r.manifest().Files, func(f FileEntry) bool { return f.Name == name })
}

// KindOf returns the kind of file that a name inside a recording stands for, or "".
func KindOf(name string) FileKind {
	for _, kind := range ProfileKinds {
		if name == ProfileFile(kind) || path.Dir(name) == string(kind) && periodicName.MatchString(path.Base(name)) {
			return kind
		}
	}
	if path.Dir(name) == earlierDumps && earlierDumpName.MatchString(path.Base(name)) {
		return KindDump
	}
	return map[string]FileKind{
		TraceFile: KindTrace, MetricsFile: KindMetrics, DumpFile: KindDump, CallsFile: KindCalls,
		KeptCallsFile: KindKeptCalls, PerfDataFile: KindPerf, PerfTextFile: KindPerf, HoldersFile: KindHolders,
	}[name]
}
