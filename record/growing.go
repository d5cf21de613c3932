package record

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// growingFile takes no more after its first failure. The tracer writes to it from another goroutine.
type growingFile struct {
	file  *os.File
	entry fileEntry
	store *store
	most  int64
	err   error
	// broken is closed once err is set.
	broken chan struct{}
}

func (f *folder) create(entry fileEntry, most int64) *growingFile {
	g := &growingFile{entry: entry, store: f.store, most: most, broken: make(chan struct{})}
	g.file, g.err = os.OpenFile(filepath.Join(f.path, entry.Name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if g.err != nil {
		close(g.broken)
	}
	return g
}

func (g *growingFile) failed() bool {
	select {
	case <-g.broken:
		return true
	default:
		return false
	}
}

func (g *growingFile) Write(data []byte) (n int, err error) {
	if g.failed() {
		return 0, g.err
	}
	err = g.store.reserve(int64(len(data)), g.most)
	if err == nil {
		n, err = g.file.Write(data)
	}
	g.entry.Bytes += int64(n)
	if err != nil {
		g.err = err
		close(g.broken)
	}
	return n, err
}

// createTrace leaves a quarter of the cap to the other files.
func (f *folder) createTrace(start time.Time) *growingFile {
	entry := fileEntry{Name: "trace.out", Kind: "trace", Aggregation: "delta", Start: start}
	return f.create(entry, f.store.limit-f.store.limit/4)
}

func (f *folder) finishTrace(g *growingFile, err error) {
	g.entry.End = time.Now()
	err = errors.Join(cmp.Or(err, g.err), f.finish(g))
	f.manifest.TraceFlushed = err == nil
	f.fail("the trace", err)
}

// finish closes a file and lists it, or removes it if it is empty.
func (f *folder) finish(g *growingFile) error {
	if g.file == nil {
		return nil
	}
	err := g.file.Close()
	if g.entry.Bytes == 0 {
		return cmp.Or(err, os.Remove(g.file.Name()))
	}
	f.manifest.Files = append(f.manifest.Files, g.entry)
	return err
}
