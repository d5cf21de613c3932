// Package archive writes recordings into one zip, as they are or anonymized.
package archive

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/anonymize"
	"github.com/goscope/goscope/internal/format/recording"
)

// Archive is the files that go into a zip.
type Archive struct{ folders []folder }

type folder struct {
	*export.Source
	entries []recording.Entry
}

// New lists the files. That comes first, because the zip may be written among them: isOutput tells its path.
func New(sources []*export.Source, isOutput func(path string) bool) (*Archive, error) {
	a := new(Archive)
	for _, s := range sources {
		entries, others, err := s.Entries()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		if len(others) > 0 {
			s.Warn("left out what is hidden or not a file: " + some(others))
		}
		entries = slices.DeleteFunc(entries, func(e recording.Entry) bool { return isOutput(filepath.Join(s.Name, e.Name)) })
		a.folders = append(a.folders, folder{s, entries})
	}
	return a, nil
}

func some(names []string) string { return plaintext.Clean(units.FirstFew(names, 8)) }

// Write streams the zip, with a folder for each recording. It anonymizes unless names is nil.
func (a *Archive) Write(ctx context.Context, w io.Writer, names *anonymize.Names) error {
	out := &writer{ctx: ctx, zip: zip.NewWriter(w), time: time.Now().UTC()}
	out.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	dirs := a.folderNames(names)
	for i, f := range a.folders {
		var err error
		if names == nil {
			err = f.copy(out, dirs[i])
		} else {
			err = f.anonymize(out, dirs[i], names)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if out.files == 0 {
		return errors.New("nothing is left to share\nThe warnings above say why")
	}
	return out.zip.Close()
}

// folderNames numbers the folders if that is what keeps them apart and in order.
// Otherwise they keep their names, by which diff pairs recordings without a service.
func (a *Archive) folderNames(names *anonymize.Names) (dirs []string) {
	distinct := map[string]bool{}
	for _, f := range a.folders {
		dir := plainName(f.Name)
		if names != nil {
			dir = names.Text(f.Name)
		}
		dirs, distinct[strings.ToLower(dir)] = append(dirs, dir), true
	}
	if len(distinct) < len(dirs) || !slices.IsSorted(dirs) {
		for i, dir := range dirs {
			dirs[i] = fmt.Sprintf("%0*d-%s", len(strconv.Itoa(len(dirs))), i+1, dir)
		}
	}
	return dirs
}

var unportable = regexp.MustCompile(`[^\pL\pN._-]+`)

// plainName is a folder's name that any system can unpack, and that readers neither skip nor take for a file.
func plainName(input string) string {
	name := strings.Trim(unportable.ReplaceAllString(filepath.Base(input), "-"), "._-")
	if recording.IsOwnName(name) || strings.HasPrefix(name, "single.") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return cmp.Or(name, "recording")
}

func (f folder) copy(out *writer, dir string) error {
	var foreign []string // a project's folder with a profile in it passes for a recording
	for _, entry := range f.entries {
		in, err := f.open(entry)
		if errors.Is(err, errMayHoldArgs) {
			f.Warn(fmt.Sprintf("left out %s: %v", entry.Name, err))
			if entry.Name != recording.ManifestFile {
				continue
			}
			in = io.NopCloser(strings.NewReader(lostManifest))
		} else if err != nil {
			return err
		}
		if !f.Owns(entry.Name) {
			foreign = append(foreign, entry.Name)
		}
		file := out.file(dir, entry.Name)
		if _, err = file.Write(nil); err == nil { // an empty file is carried too
			_, err = io.Copy(file, in)
		}
		if err = cmp.Or(err, in.Close()); file.err != nil {
			return file.err
		} else if err != nil {
			f.Warn(fmt.Sprintf("%s is in the zip only as far as it can be read: %v", plaintext.Clean(entry.Name), err))
		}
	}
	if len(foreign) > 0 {
		f.Warn("the zip also holds files that goscope did not record: " + some(foreign))
	}
	return nil
}

func (f folder) anonymize(out *writer, dir string, names *anonymize.Names) error {
	r := anonymize.NewRecording(names, f.Source)
	var unknown []string
	before := out.files
	for _, entry := range f.entries {
		if entry.Name == recording.ManifestFile {
			r.CheckManifest(entry)
			continue
		}
		file := out.file(dir, entry.Name)
		err := r.File(out.ctx, file, entry)
		if err := cmp.Or(out.ctx.Err(), file.err, names.Err()); err != nil {
			return err
		}
		switch {
		case err == nil:
		case file.w != nil:
			return fmt.Errorf("%s: %w", entry.Name, err)
		case errors.Is(err, anonymize.ErrUnknownFile):
			unknown = append(unknown, entry.Name)
		default:
			f.Warn(plaintext.Clean("left out " + entry.Name + ": " + export.Cause(err)))
		}
	}
	if len(unknown) > 0 {
		f.Warn("left out " + some(unknown) + ", which goscope cannot anonymize")
	}
	if out.files == before { // a manifest alone would open as a broken recording
		return nil
	}
	manifest := out.file(dir, recording.ManifestFile)
	if f.Manifest == nil && slices.Contains(f.Lacks, recording.ManifestFile) {
		_, err := io.WriteString(manifest, lostManifest)
		return err
	}
	return r.Manifest(manifest)
}

type writer struct {
	ctx   context.Context
	zip   *zip.Writer
	time  time.Time
	files int
}

func (w *writer) file(dir, name string) *file { return &file{archive: w, name: path.Join(dir, name)} }

// file enters the zip with its first write, so one that is refused leaves no trace.
type file struct {
	archive *writer
	name    string
	w       io.Writer
	err     error
}

func (f *file) Write(p []byte) (n int, err error) {
	f.err = cmp.Or(f.err, f.archive.ctx.Err())
	if f.err == nil && f.w == nil {
		f.archive.files++
		f.w, f.err = f.archive.zip.CreateHeader(&zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: f.archive.time})
	}
	if f.err == nil {
		n, f.err = f.w.Write(p)
	}
	return n, f.err
}
