package recording

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
)

// Input is what a user points goscope at: one recording or several.
type Input struct {
	Recordings []*Recording
	closers    []io.Closer
}

// Recording is a recording's folder, or a single file.
type Recording struct {
	// Name is its path, safe to print.
	Name     string
	Manifest *Manifest // nil if there is none
	Warnings []string
	// Lacks names the listed files that are absent or cut short; or the manifest, if unreadable.
	Lacks []string

	lone *File // the single file, whatever it holds
	// One of these is set.
	folder  fs.FS
	trace   *File
	profile *profile.File
	dump    *dump.Dump
	metrics *metrics.Summary
	perf    *File

	metricsFile *File // what metrics sums up
	// bundledDump spares reading a bundle's only dump again.
	bundledDump *dump.Dump
	wholePerf   perfCache
}

// Stdin is the name of standard input.
const Stdin = "-"

// innerArchives is how deep archives may lie in a bundle.
const innerArchives = 1

// Open opens a recording, a folder of recordings, a bundle, a zip or tar of any of those, or a single file.
// Content decides which it is, never the name.
func Open(name string, stdin io.Reader) (*Input, error) {
	in := new(Input)
	if err := in.add(name, stdin); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

func (in *Input) add(name string, stdin io.Reader) (err error) {
	var file *File
	switch {
	case name == Stdin:
		name = "standard input"
		file, err = newFile(io.NopCloser(stdin))
	case isFolder(name):
		return in.addFolder(name, os.DirFS(name), innerArchives)
	default:
		file, err = openFile(os.Open(name))
	}
	if err != nil {
		return describe(name, err)
	}
	in.closers = append(in.closers, file)
	if file.isArchive() {
		return in.addArchive(name, file, innerArchives)
	}
	lone := &Recording{Name: plaintext.Clean(name), lone: file}
	if err := lone.readLone(file); err != nil {
		return describe(name, err)
	}
	in.Recordings = append(in.Recordings, lone)
	return nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return name != Stdin && err == nil && info.IsDir()
}

// describe puts an input's name before an error, once.
func describe(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", plaintext.Clean(name), err)
}

func (in *Input) addArchive(name string, file *File, depth int) error {
	files, damage := file.archive()
	if files == nil {
		return describe(name, damage)
	}
	first := len(in.Recordings)
	err := in.addFolder(name, files, depth)
	if damage == nil {
		return err
	} else if err != nil {
		return describe(name, fmt.Errorf("%w\nCopy it again", damage))
	}
	for _, r := range in.Recordings[first:] {
		r.Warnings = append(r.Warnings, "left out the rest of the archive: "+plaintext.Clean(damage.Error()))
		r.Lacks = append(r.Lacks, name)
	}
	return nil
}

// Close releases the input's files.
func (in *Input) Close() error { return closeAll(in.closers) }

func closeAll(closers []io.Closer) (err error) {
	for _, c := range closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

func (in *Input) addFolder(name string, fsys fs.FS, depth int) error {
	if !holdsRecorders(fsys, ".") {
		return in.addBundle(name, fsys, depth)
	}
	// Files beside recordings are often what was made from those, and must not count twice.
	var beside []omission
	first := len(in.Recordings)
	err := fs.WalkDir(fsys, ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return describe(name, err)
		case dir != "." && isLitter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case dir != "." && isLitter(entry.Name()):
			return nil
		case !entry.IsDir():
			beside = append(beside, omission{name: dir, why: "beside the recordings, and in none"})
			return nil
		}
		if entries, _ := fs.ReadDir(fsys, dir); !isRecording(entries) { // the walk reports an error
			return nil
		}
		return cmp.Or(in.addRecording(filepath.Join(name, dir), fsys, dir), fs.SkipDir)
	})
	if err == nil {
		warnOf(beside, name, in.Recordings[first:])
	}
	return err
}

func (in *Input) addRecording(name string, fsys fs.FS, dir string) (err error) {
	r := &Recording{Name: plaintext.Clean(name)}
	r.folder, err = fs.Sub(fsys, dir)
	if err == nil {
		err = in.load(r)
	}
	if err != nil {
		return describe(r.Name, err)
	}
	in.Recordings = append(in.Recordings, r)
	return nil
}

// holdsRecorders reports whether goscope wrote any recording in a folder, at any depth. If not, it is a bundle.
func holdsRecorders(fsys fs.FS, dir string) bool {
	entries, _ := fs.ReadDir(fsys, dir) // whoever reads the folder reports an error
	return holdsSingle(entries) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		name := path.Join(dir, e.Name())
		return e.Name() == ManifestFile && !isOthersManifest(fsys, name) ||
			mayHoldRecordings(e) && holdsRecorders(fsys, name)
	})
}

// isOthersManifest reports whether a file is JSON without the number of a format.
func isOthersManifest(fsys fs.FS, name string) bool {
	content, _ := parseFile(fsys, name, func(r io.Reader) (*any, error) {
		content := new(any)
		return content, json.NewDecoder(io.LimitReader(r, maxManifest)).Decode(content)
	})
	if content == nil {
		return false
	}
	fields, _ := (*content).(map[string]any)
	_, isOurs := fields["format"].(float64)
	return !isOurs
}

func mayHoldRecordings(entry fs.DirEntry) bool { return entry.IsDir() && !isLitter(entry.Name()) }

func isRecording(entries []fs.DirEntry) bool {
	// perf leaves its file wherever it is run, so that one says nothing of a folder.
	return holdsSingle(entries) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return IsOwnName(e.Name()) && KindOf(e.Name()) != KindPerf
	})
}

// IsOwnName reports whether a name is that of a file at the top of a recording.
func IsOwnName(name string) bool {
	return name == ManifestFile || KindOf(name) != "" && path.Dir(name) == "."
}

const maxManifest = 16 << 20

// readManifest only fails for a format that is too new: without its manifest,
// a recording still has its other files.
func (r *Recording) readManifest() error {
	f, err := r.folder.Open(ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var m Manifest
	if err == nil {
		defer f.Close()
		err = json.NewDecoder(io.LimitReader(f, maxManifest)).Decode(&m)
	}
	switch {
	case m.Format > Format:
		return fmt.Errorf("the recording has format %d, and this goscope reads formats up to %d\n"+
			"Upgrade goscope", m.Format, Format)
	case err != nil:
		warning := fmt.Sprintf("ignored %s, which cannot be read: %v", ManifestFile, err)
		r.Warnings = append(r.Warnings, plaintext.Clean(warning))
		r.Lacks = append(r.Lacks, ManifestFile)
		return nil
	}
	m.Service = plaintext.Clean(m.Service)
	m.GoVersion = plaintext.Clean(m.GoVersion)
	m.Trigger = plaintext.Clean(m.Trigger)
	for _, warning := range m.Warnings {
		r.Warnings = append(r.Warnings, plaintext.Clean(warning))
	}
	r.Manifest = &m
	r.checkListed()
	return nil
}

// OpenTrace opens the recording's execution trace.
func (r *Recording) OpenTrace() (*File, error) {
	switch {
	case r.trace != nil:
		// The input closes it, so that it can be read more than once.
		return &File{Source: r.trace.Source, head: r.trace.head, close: func() error { return nil }}, nil
	case r.folder == nil:
		return nil, errors.New("it is not an execution trace\nName a recording or a trace")
	case !r.HasTrace():
		return nil, fmt.Errorf("the recording has no %s\nRecord the program again, with the trace on", TraceFile)
	}
	file, err := openFile(r.folder.Open(TraceFile))
	if err != nil {
		return nil, err
	}
	if err := file.checkIsTrace(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Built returns a time by which the recorded program had been built, or zero.
func (r *Recording) Built() time.Time {
	if m := r.manifest(); m.Producer == ByRun {
		return m.Start
	}
	return time.Time{}
}

// TraceOptions returns what the manifest tells the reader of the trace.
func (r *Recording) TraceOptions(progress func(offset int64)) trace.Options {
	return trace.Options{Progress: progress, Flushed: r.manifest().TraceFlushed, WrittenSize: r.writtenSize(TraceFile)}
}

// writtenSize is 0 if the manifest does not give it.
func (r *Recording) writtenSize(name string) int64 {
	for _, f := range r.manifest().Files {
		if f.Name == name {
			return f.Bytes
		}
	}
	return 0
}

// Newest returns the path of the latest recording under DefaultRoot.
func Newest() (string, error) {
	entries, err := os.ReadDir(DefaultRoot)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var newest string
	var newestTime time.Time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() && !info.ModTime().Before(newestTime) {
			newest, newestTime = filepath.Join(DefaultRoot, entry.Name()), info.ModTime()
		}
	}
	if newest == "" {
		return "", fmt.Errorf("no input given, and there is no recording in %s\n"+
			"Name a recording or a trace file, or make one with 'goscope run'", DefaultRoot)
	}
	return newest, nil
}
