package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// NextManifestFile is renamed to ManifestFile once it is whole.
const NextManifestFile = ".manifest.next"

// A recording is private to its owner, since arguments, logs and labels may hold secrets.
const (
	FileMode   fs.FileMode = 0o600
	FolderMode fs.FileMode = 0o700
)

// CreateFile makes or empties a file of a recording.
func CreateFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, FileMode)
}

// Replace writes a private file, which appears whole or not at all.
func Replace(path string, write func(io.Writer) error) error {
	next, err := CreateFile(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".next"))
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	if err := errors.Join(write(next), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

// Create makes dir for a new recording. It refuses a folder that holds files.
func Create(dir string) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o777); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, FolderMode); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s already holds files", dir)
	}
	return nil
}

// Folder is the place for a command's recordings.
type Folder struct {
	Path, Absolute string
	made           bool // by this command
}

// NewFolder makes the folder that -o names, or for "" a dated one under DefaultRoot.
func NewFolder(path, label string) (Folder, error) {
	f := Folder{Path: path, made: true}
	var err error
	if f.Path == "" {
		f.Path, err = CreateDated(DefaultRoot, label, time.Now())
	} else {
		_, statErr := os.Stat(f.Path)
		f.made = errors.Is(statErr, fs.ErrNotExist)
		err = Create(f.Path)
	}
	if err != nil {
		return Folder{}, fmt.Errorf("%w\nGive -o a new or empty folder that you can write to", err)
	}
	f.Absolute, err = filepath.Abs(f.Path)
	return f, err
}

// RemoveIfEmpty keeps a failed command from leaving the newest recording.
func (f Folder) RemoveIfEmpty() {
	if f.made {
		_ = os.Remove(f.Absolute) // refuses a folder that holds files
	}
}

// CreateDated makes a new folder under root, which it hides from git, and
// returns its path. The names of such folders sort by time.
func CreateDated(root, label string, now time.Time) (string, error) {
	if err := os.MkdirAll(root, 0o777); err != nil {
		return "", err
	}
	ignore := filepath.Join(root, ".gitignore")
	if _, err := os.Lstat(ignore); err != nil {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o666); err != nil {
			return "", err
		}
	}
	// UTC, because local time runs backwards once a year.
	return CreateNamed(root, now.UTC().Format("20060102-150405.000")+"-"+label)
}

var unportableInName = regexp.MustCompile(`[^\pL\pN._-]+`)

// CreateNamed makes a new folder in parent, named after label, and returns its
// path. Processes that ask for the same label at once get a folder each.
func CreateNamed(parent, label string) (string, error) {
	const maxNameBytes = 200
	name := unportableInName.ReplaceAllString(label, "_")
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	dir := filepath.Join(parent, name)
	for n := 2; ; n++ {
		err := os.Mkdir(dir, FolderMode)
		if !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
}

// WriteManifest replaces the manifest in dir atomically. While the recording
// is unfinished it sets room aside for the next manifest, which can then be
// written even if the trace has filled the disk.
func WriteManifest(dir string, m *Manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	next := filepath.Join(dir, NextManifestFile)
	if err := overwrite(next, data); err != nil {
		return err
	}
	if err := os.Rename(next, filepath.Join(dir, ManifestFile)); err != nil {
		return err
	}
	if m.End.IsZero() {
		const roomToGrow = 256 << 10
		return overwrite(next, make([]byte, len(data)+roomToGrow))
	}
	return nil
}

// Discard removes the files of a recording whose program never started.
func Discard(dir string) {
	for _, name := range []string{ManifestFile, NextManifestFile, TraceFile, PerfDataFile} {
		_ = os.Remove(filepath.Join(dir, name)) // it may not have been written yet
	}
}

// overwrite is os.WriteFile that reuses the blocks which the file already has.
func overwrite(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, FileMode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Truncate(int64(len(data))), f.Close())
}
