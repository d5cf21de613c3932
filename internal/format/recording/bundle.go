package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/profile"
)

// bundle is a folder or an archive that no recorder of goscope's wrote: profiles, traces and dumps under any names.
type bundle struct {
	name     string
	files    fs.FS
	members  []*member
	archives []string
	leftOut  []omission
	// looked counts the files that were read, and expanded their bytes.
	looked, expanded int64
}

// member is a file of a bundle that goscope can read.
type member struct {
	name string
	kind FileKind
	// isOwn says that it has the name that a recorder would give it.
	isOwn bool
	// family tells apart the forms of one kind that a bundle may have side by side.
	family string
	// A profile may say when it was taken, and for how long.
	time     time.Time
	duration time.Duration
	dump     *dump.Dump
	info     fs.FileInfo // once expanded
}

func anyIsOwn(members []*member) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return m.isOwn })
}

// omission is a file that is left out.
type omission struct {
	name, why string
	// isLoss says that it may have shown a problem.
	isLoss bool
}

const notReadable = "no trace, profile or goroutine dump"

// isLitter reports whether a name is hidden, or that of what macOS adds to an archive.
func isLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func readBundle(name string, files fs.FS) (*bundle, error) {
	b := &bundle{name: name, files: files}
	return b, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case err != nil:
			b.leftOut = append(b.leftOut, omission{name, plaintext.Cause(err), true})
		case isLitter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isLitter(entry.Name()) && !entry.IsDir():
			b.add(name)
		}
		return nil
	})
}

// ownName returns the end of a path that is a name inside a recording, or "".
func ownName(name string) string {
	base := path.Base(name)
	for _, end := range []string{path.Join(path.Base(path.Dir(name)), base), base} {
		if KindOf(end) != "" {
			return end
		}
	}
	return ""
}

func (b *bundle) add(name string) {
	named := KindOf(ownName(name))
	m := &member{name: name}
	err := fmt.Errorf("past the limit of %s files or %d GiB for a bundle", units.Count(mostFiles), maxSpool>>30)
	if named != "" || b.looked < mostFiles && b.expanded < maxSpool {
		err = b.identify(m)
	}
	_, isOther := errors.AsType[*otherFileError](err)
	switch {
	case named != "" && (m.kind == "" || m.kind == named): // if it is damaged, its reader says so
		m.kind, m.family, m.isOwn = named, cmp.Or(m.family, string(named)), true
	case errors.Is(err, errIsArchive):
		b.archives = append(b.archives, name)
		return
	case err != nil && !isOther:
		b.leftOut = append(b.leftOut, omission{name, plaintext.Cause(err), true})
		return
	case m.kind == "":
		b.leftOut = append(b.leftOut, omission{name: name, why: cmp.Or(m.family, notReadable)})
		return
	}
	b.members = append(b.members, m)
}

var errIsArchive = errors.New("it is an archive")

func (b *bundle) identify(m *member) error {
	info, err := fs.Stat(b.files, m.name)
	if !isRegular(info, err) {
		return nil
	}
	file, err := openFile(b.files.Open(m.name))
	if err != nil {
		return err
	}
	defer file.Close()
	if file.isArchive() {
		return errIsArchive
	}
	r := new(Recording)
	err = r.readLone(file)
	m.info = expandedInfo{info, file.Size()}
	if r.trace == nil && r.perf == nil {
		b.looked, b.expanded = b.looked+1, b.expanded+file.sizeSoFar()
	}
	switch {
	case err != nil:
		return err
	case r.trace != nil:
		m.kind = KindTrace
	case r.perf != nil:
		m.kind = KindPerf
	case r.metrics != nil:
		m.kind = KindMetrics
	case r.dump != nil:
		m.kind, m.dump = KindDump, r.dump
	case r.profile.Type == profile.Other:
		m.family = "a report has no section for this kind of profile, which opens by itself"
		return nil
	default:
		m.identifyProfile(r.profile)
	}
	m.family = cmp.Or(m.family, string(m.kind))
	return nil
}

func (m *member) identifyProfile(file *profile.File) {
	m.kind, m.time, m.duration = FileKind(file.Type), file.Time(), file.Duration()
	// Without samples, only its name tells a mutex profile from a block profile.
	if file.Is(profile.Mutex) && strings.Contains(strings.ToLower(m.name), "mutex") ||
		file.Fits(profile.Mutex) && KindOf(ownName(m.name)) == KindMutex {
		m.kind = KindMutex
	}
	if m.kind == KindHeap {
		m.family = string(file.PreferredType())
	}
}

// open opens what the readers of its kind expect: they expand traces and profiles, and no text.
func (b *bundle) open(m *member) (fs.File, error) {
	if m.kind != KindDump && m.kind != KindMetrics || m.info == nil {
		return b.files.Open(m.name)
	}
	file, err := openFile(b.files.Open(m.name))
	if err != nil {
		return nil, err
	}
	return openedFile{struct {
		io.Reader
		io.Closer
	}{file.reader(), file}, m.info}, nil
}

// addBundle adds a recording for each process. Archives in it are opened to a depth.
func (in *Input) addBundle(name string, files fs.FS, depth int) error {
	b, err := readBundle(name, files)
	if err != nil {
		return describe(name, err)
	}
	first := len(in.Recordings)
	for _, p := range b.processes() {
		r := &Recording{Name: plaintext.Clean(filepath.Join(name, p.name()))}
		r.folder = b.folderOf(p)
		_, err := fs.Stat(r.folder, DumpFile)
		if dumps := p.ofKind(KindDump); len(dumps) == 1 && err == nil {
			r.bundledDump = dumps[0].dump
		}
		if err := r.readManifest(); err != nil {
			return describe(r.Name, err)
		}
		in.Recordings = append(in.Recordings, r)
	}
	for _, archive := range b.archives {
		// Beside a recording's own files, an archive is most likely its export.
		err := errors.New("an archive, which opens by itself")
		if depth > 0 && !anyIsOwn(b.members) {
			err = in.addInnerArchive(b, archive, depth-1)
		}
		if err != nil {
			b.leftOut = append(b.leftOut, omission{name: archive, why: plaintext.Cause(err)})
		}
	}
	if len(in.Recordings) == first {
		return describe(name, fmt.Errorf("it holds no recording, and %s%s\nName a recording or a single file",
			notReadable, strings.Join(append([]string{""}, warningsOf(b.leftOut, 8)...), "; ")))
	}
	warnOf(b.leftOut, name, in.Recordings[first:])
	return nil
}

func (in *Input) addInnerArchive(b *bundle, name string, depth int) error {
	file, err := openFile(b.files.Open(name))
	if err != nil {
		return err
	}
	in.closers = append(in.closers, file)
	return in.addArchive(filepath.Join(b.name, name), file, depth)
}

// warnOf names each file in a warning of the recording in whose folder it lies, or else of the first.
func warnOf(leftOut []omission, input string, recordings []*Recording) {
	const mostNamed = 200
	byName, byRecording := map[string]*Recording{}, map[*Recording][]omission{}
	for _, r := range recordings {
		byName[r.Name] = r
	}
	for _, o := range leftOut {
		r := recordings[0]
		for dir := o.name; dir != "."; dir = path.Dir(dir) {
			if inside := byName[filepath.Join(input, dir)]; inside != nil {
				r = inside
				break
			}
		}
		byRecording[r] = append(byRecording[r], o)
		if o.isLoss {
			r.Lacks = append(r.Lacks, o.name)
		}
	}
	for r, omissions := range byRecording {
		r.Warnings = append(r.Warnings, warningsOf(omissions, mostNamed)...)
	}
}

func warningsOf(leftOut []omission, mostNamed int) (warnings []string) {
	var reasons []string
	names := map[string][]string{}
	for _, o := range leftOut {
		if names[o.why] == nil {
			reasons = append(reasons, o.why)
		}
		names[o.why] = append(names[o.why], o.name)
	}
	for _, why := range reasons {
		warnings = append(warnings,
			plaintext.Clean(fmt.Sprintf("left out %s: %s", units.FirstFew(names[why], mostNamed), why)))
	}
	return warnings
}
