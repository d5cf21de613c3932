// Package parquet writes recordings as tables for SQL engines: a folder for each
// table, with a Parquet file for each recording in Hive-style partitions.
package parquet

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/format/recording"
)

// Dataset is a folder of tables.
//
// A recording's folder in the table of recordings is made first and removed last, so it leads to all that
// an interrupted export left. The file in it is written last and removed first, so it vouches for the others.
type Dataset struct {
	dir      string
	mode     fs.FileMode       // of new folders
	services map[string]string // by recording: the escaped service that it lies under
}

// partition is where a recording lies in each table.
type partition struct{ service, recording string }

// schemaOnly holds a file without rows in each table: engines refuse a table that has no file.
var schemaOnly = partition{"-", "-"}

const dataFile = "data.parquet"

// OutputError is a failure of the dataset, which every other recording would meet too.
type OutputError struct{ Err error }

func (e *OutputError) Error() string {
	return fmt.Sprintf("the tables cannot be written: %v\n"+
		"Give -o a folder that can be written and has room, and run the export again", e.Err)
}

func (e *OutputError) Unwrap() error { return e.Err }

func outputError(err error) error {
	if err == nil {
		return nil
	}
	return &OutputError{err}
}

// Open reads which recordings a dataset holds. The folder need not exist.
func Open(dir string) (*Dataset, error) {
	d := &Dataset{dir: dir, mode: recording.FolderMode, services: map[string]string{}}
	root := filepath.Join(dir, string(Recordings))
	// Tables begin private. Once their owner has shared them, what is added is shared too.
	if info, err := os.Stat(root); err == nil {
		d.mode |= info.Mode().Perm()
	}
	services, err := keysIn(root, "service=")
	for _, service := range services {
		recordings, readErr := keysIn(filepath.Join(root, "service="+service), "recording=")
		for _, id := range recordings {
			d.services[id] = service
		}
		err = cmp.Or(err, readErr)
	}
	return d, outputError(err)
}

func fileMode(folder fs.FileMode) fs.FileMode { return folder &^ 0o111 }

func keysIn(dir, prefix string) (keys []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if key, ok := strings.CutPrefix(entry.Name(), prefix); ok && entry.IsDir() {
			keys = append(keys, key)
		}
	}
	return keys, err
}

// escape percent-encodes all that a file system, a glob or an engine could take for more than text.
func escape(service string) string {
	const longest = 200
	isNull := strings.EqualFold(service, "null") || service == "__HIVE_DEFAULT_PARTITION__" // to SQL engines
	var b strings.Builder
	for _, r := range service {
		if b.Len() > longest {
			sum := sha256.Sum256([]byte(service))
			return fmt.Sprintf("%s-%x", b.String(), sum[:4])
		}
		for _, c := range []byte(string(r)) {
			plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
				c == '-' || c == '_' || c == '.'
			// Windows drops a last dot.
			special := b.Len() == 0 && isNull || c == '.' && strings.HasSuffix(service, ".")
			if plain && !special {
				b.WriteByte(c)
			} else {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		}
	}
	return b.String()
}

func (d *Dataset) folder(t Table, p partition) string {
	return filepath.Join(d.dir, string(t), "service="+p.service, "recording="+p.recording)
}

func (d *Dataset) file(t Table, p partition) string { return filepath.Join(d.folder(t, p), dataFile) }

// exported returns a recording's row, or nil unless an export of it was finished.
func (d *Dataset) exported(id string) *recordingRow {
	service, ok := d.services[id]
	if !ok {
		return nil
	}
	rows, err := pq.ReadFile[recordingRow](d.file(Recordings, partition{service, id}))
	if err != nil || len(rows) != 1 {
		return nil
	}
	return &rows[0]
}

// commit puts the drafts of a recording's files in place of all that was exported of it.
func (d *Dataset) commit(p partition, drafts map[Table]string, formerIDs []string) error {
	if err := d.writeSchemas(); err != nil {
		return err
	}
	for _, id := range append(slices.Clip(formerIDs), p.recording) {
		if err := d.remove(id); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(d.folder(Recordings, p), d.mode); err != nil {
		return err
	}
	d.services[p.recording] = p.service
	for _, t := range slices.Backward(Tables) {
		if draft, ok := drafts[t]; ok {
			if err := cmp.Or(os.MkdirAll(d.folder(t, p), d.mode), os.Rename(draft, d.file(t, p))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Dataset) remove(id string) error {
	service, ok := d.services[id]
	if !ok {
		return nil
	}
	p := partition{service, id}
	for _, t := range Tables {
		if err := os.Remove(d.file(t, p)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, t := range slices.Backward(Tables) {
		// A folder stays if it holds anything else.
		_ = os.Remove(d.folder(t, p))
		_ = os.Remove(filepath.Dir(d.folder(t, p)))
	}
	delete(d.services, id)
	return nil
}

func (d *Dataset) writeSchemas() error {
	for _, t := range Tables {
		name := d.file(t, schemaOnly)
		if _, err := os.Stat(name); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(name), d.mode); err != nil {
			return err
		}
		write := func(w io.Writer) error { return pq.NewWriter(w, t.schema()).Close() }
		if err := outfile.Write(name, fileMode(d.mode), write); err != nil {
			return err
		}
	}
	return nil
}
