package recording

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	wholePerf   perfCache
}

// Stdin is the name of standard input.
const Stdin = "-"

// Open opens a recording, a folder of recordings, a zip of either, or a single file.
// Content decides which it is, never the name.
func Open(name string, stdin io.Reader) (*Input, error) {
	var file *File
	var err error
	if name == Stdin {
		name = "standard input"
		file, err = newFile(io.NopCloser(stdin))
	} else if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		return openFolder(name, os.DirFS(name))
	} else {
		file, err = openFile(os.Open(name))
	}
	if err != nil {
		return nil, describe(name, err)
	}
	if !file.isZip() {
		lone := &Recording{Name: plaintext.Clean(name), lone: file}
		if err := lone.readLone(file); err != nil {
			return nil, errors.Join(describe(name, err), file.Close())
		}
		return &Input{Recordings: []*Recording{lone}, closers: []io.Closer{file}}, nil
	}
	in, err := openZip(name, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	in.closers = append(in.closers, file)
	return in, nil
}

// describe puts an input's name before an error, once.
func describe(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", plaintext.Clean(name), err)
}

func openZip(name string, file *File) (*Input, error) {
	size, err := file.wholeSize()
	if err != nil {
		return nil, describe(name, err)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, describe(name, fmt.Errorf("%w\nCopy it again", err))
	}
	return openFolder(name, archive)
}

// Close releases the input's files.
func (in *Input) Close() error { return closeAll(in.closers) }

func closeAll(closers []io.Closer) (err error) {
	for _, c := range closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

func openFolder(name string, fsys fs.FS) (*Input, error) {
	const maxDepth = 3 // a zip's own folder, a run of several packages, a package
	dirs, err := findRecordings(fsys, ".", maxDepth)
	if err == nil && len(dirs) == 0 {
		err = fmt.Errorf("it holds no recording: there is no %s, %s or TYPE.pprof in it\n"+
			"Name a recording or a single file", ManifestFile, TraceFile)
	}
	if err != nil {
		return nil, describe(name, err)
	}
	in := new(Input)
	for _, dir := range dirs {
		r := &Recording{Name: plaintext.Clean(filepath.Join(name, dir))}
		r.folder, err = fs.Sub(fsys, dir)
		if err == nil {
			err = in.load(r)
		}
		if err != nil {
			return nil, errors.Join(describe(r.Name, err), in.Close())
		}
		in.Recordings = append(in.Recordings, r)
	}
	return in, nil
}

func findRecordings(fsys fs.FS, dir string, depth int) ([]string, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	if isRecording(entries) {
		return []string{dir}, nil
	}
	var dirs []string
	for _, entry := range entries {
		if depth == 0 || !mayHoldRecordings(entry) {
			continue
		}
		found, err := findRecordings(fsys, path.Join(dir, entry.Name()), depth-1)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, found...)
	}
	return dirs, nil
}

// mayHoldRecordings leaves out hidden folders, and the litter that macOS leaves in a zip.
func mayHoldRecordings(entry fs.DirEntry) bool {
	return entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "__MACOSX"
}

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

// readManifest only fails for a format that is too new: without its manifest,
// a recording still has its other files.
func (r *Recording) readManifest() error {
	const maxSize = 16 << 20
	f, err := r.folder.Open(ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var m Manifest
	if err == nil {
		defer f.Close()
		err = json.NewDecoder(io.LimitReader(f, maxSize)).Decode(&m)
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
