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

type folders []folder

// folder is the files of one recording that go into the zip.
type folder struct {
	*export.Source
	entries []recording.Entry
}

func listFiles(sources []*export.Source, isOutput func(path string) bool) (all folders, _ error) {
	for _, s := range sources {
		entries, others, err := s.Entries()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		if len(others) > 0 {
			s.Warn("left out what is hidden or not a file: " + some(others))
		}
		entries = slices.DeleteFunc(entries, func(e recording.Entry) bool {
			return isOutput(filepath.Join(s.Name, e.Name))
		})
		all = append(all, folder{s, entries})
	}
	return all, nil
}

func some(names []string) string { return plaintext.Clean(units.FirstFew(names, 8)) }

// write streams the zip. rename turns a recording's name into its folder's, and add fills that folder.
func (all folders) write(
	ctx context.Context, w io.Writer, rename func(string) string, add func(f folder, out *writer, dir string) error,
) error {
	out := &writer{ctx: ctx, zip: zip.NewWriter(w), time: time.Now().UTC()}
	out.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	dirs := all.names(rename)
	for i, f := range all {
		if err := add(f, out, dirs[i]); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if out.files == 0 {
		return errors.New("nothing is left to share\nThe warnings above say why")
	}
	return out.zip.Close()
}

// names numbers the folders if that is what keeps them apart and in order.
// Otherwise they keep their names, by which diff pairs recordings without a service.
func (all folders) names(rename func(string) string) (dirs []string) {
	distinct := map[string]bool{}
	for _, f := range all {
		dir := rename(f.Name)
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
		_, err = file.Write(nil) // an empty file is carried too
		if err == nil {
			_, err = io.Copy(file, in)
		}
		err = cmp.Or(err, in.Close())
		if file.err != nil {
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

type anonymizer struct{ names *anonymize.Names }

func (a anonymizer) copy(f folder, out *writer, dir string) error {
	r := anonymize.NewRecording(a.names, f.Recording, f.Command(), f.Warn)
	var unknown []string
	before := out.files
	for _, entry := range f.entries {
		if entry.Name == recording.ManifestFile {
			r.CheckManifest(entry)
			continue
		}
		file := out.file(dir, entry.Name)
		err := r.File(out.ctx, file, entry)
		if err := cmp.Or(out.ctx.Err(), file.err, a.names.Err()); err != nil {
			return err
		}
		switch {
		case err == nil:
		case file.w != nil:
			return fmt.Errorf("%s: %w", entry.Name, err)
		case errors.Is(err, anonymize.ErrUnknownFile):
			unknown = append(unknown, entry.Name)
		default:
			f.Warn(plaintext.Clean("left out " + entry.Name + ": " + plaintext.Cause(err)))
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
		f.w, f.err = f.archive.zip.CreateHeader(&zip.FileHeader{
			Name: f.name, Method: zip.Deflate, Modified: f.archive.time,
		})
	}
	if f.err == nil {
		n, f.err = f.w.Write(p)
	}
	return n, f.err
}
