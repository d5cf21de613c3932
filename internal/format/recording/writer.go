package recording

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
)

// Writer puts profiles, metrics and other files into a recording's folder, and
// lists them for its manifest. It is safe for concurrent use.
type Writer struct {
	dir string

	mu       sync.Mutex
	entries  map[string]FileEntry
	periodic map[FileKind][]int // the numbers on disk
	metrics  *os.File
	readings *metrics.Writer
}

// NewWriter makes a Writer for a folder that exists.
func NewWriter(dir string) *Writer {
	return &Writer{dir: dir, entries: map[string]FileEntry{}, periodic: map[FileKind][]int{}}
}

func (w *Writer) path(name string) string { return filepath.Join(w.dir, filepath.FromSlash(name)) }

// List notes a file that the caller wrote.
func (w *Writer) List(entry FileEntry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entries[entry.Name] = entry
}

// Empty reports whether no file has been written or listed.
func (w *Writer) Empty() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.entries) == 0
}

// Put writes a file, which appears whole or not at all.
func (w *Writer) Put(entry FileEntry, data []byte) error {
	path := w.path(entry.Name)
	if err := os.MkdirAll(filepath.Dir(path), FolderMode); err != nil {
		return err
	}
	err := Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	entry.Bytes = int64(len(data))
	w.List(entry)
	return nil
}

// PutProfile writes a profile under a name, and takes its window from it.
func (w *Writer) PutProfile(name string, kind FileKind, file *profile.File) error {
	entry := FileEntry{Name: name, Kind: kind, Aggregation: Cumulative, End: file.Time()}
	switch {
	case file.Duration() > 0:
		entry.Aggregation, entry.Start, entry.End = Delta, file.Time(), file.Time().Add(file.Duration())
	case kind == KindGoroutine || kind == KindLeak:
		entry.Aggregation = Snapshot
	}
	var data bytes.Buffer
	if err := file.Write(&data); err != nil {
		return err
	}
	return w.Put(entry, data.Bytes())
}

// mostPeriodic bounds the periodic profiles of one kind, however long a recording lasts.
const mostPeriodic = 128

// AddPeriodic writes the next periodic profile. Calls for one kind must not overlap.
func (w *Writer) AddPeriodic(kind FileKind, file *profile.File) error {
	w.mu.Lock()
	numbers := w.periodic[kind]
	w.mu.Unlock()
	next := 1
	if len(numbers) > 0 {
		next = numbers[len(numbers)-1] + 1
	}
	err := w.PutProfile(PeriodicFile(kind, next), kind, file)
	if err != nil {
		return err
	}
	numbers = append(numbers, next)
	if len(numbers) > mostPeriodic {
		numbers, err = w.dropOne(kind, numbers)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.periodic[kind] = numbers
	return err
}

// dropOne removes the file whose neighbours are closest. CPU samples move into the next one.
func (w *Writer) dropOne(kind FileKind, numbers []int) ([]int, error) {
	drop := 1
	for i := 2; i < len(numbers)-1; i++ {
		if numbers[i+1]-numbers[i-1] < numbers[drop+1]-numbers[drop-1] {
			drop = i
		}
	}
	name, heir := PeriodicFile(kind, numbers[drop]), PeriodicFile(kind, numbers[drop+1])
	var merged *profile.File
	if kind == KindCPU {
		folder := os.DirFS(w.dir)
		first, firstErr := parseProfile(folder, name, kind)
		second, err := parseProfile(folder, heir, kind)
		err = errors.Join(firstErr, err)
		if err == nil {
			merged, err = profile.Merge(first, second)
		}
		if err != nil {
			return numbers, err
		}
	}
	// Removing comes first, so that a kill in between counts nothing twice.
	err := os.Remove(w.path(name))
	if err == nil && merged != nil {
		err = w.PutProfile(heir, kind, merged)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.entries, name)
	return slices.Delete(numbers, drop, drop+1), err
}

// AddReading appends to the metrics.
func (w *Writer) AddReading(r metrics.Reading) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.metrics == nil {
		w.metrics, err = CreateFile(w.path(MetricsFile))
		if err != nil {
			return err
		}
		w.readings = metrics.NewWriter(w.metrics)
		w.entries[MetricsFile] = FileEntry{Name: MetricsFile, Kind: KindMetrics, Aggregation: Cumulative, Start: r.Time}
	}
	entry := w.entries[MetricsFile]
	entry.End = r.Time
	w.entries[MetricsFile] = entry
	return w.readings.Write(r)
}

// Close returns the entries for the manifest.
func (w *Writer) Close() (entries []FileEntry, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.metrics != nil {
		entry := w.entries[MetricsFile]
		entry.Bytes, err = w.metrics.Seek(0, io.SeekCurrent)
		w.entries[MetricsFile], err = entry, errors.Join(err, w.metrics.Close())
	}
	for _, name := range slices.Sorted(maps.Keys(w.entries)) {
		entries = append(entries, w.entries[name])
	}
	return entries, err
}
