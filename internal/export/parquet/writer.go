package parquet

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

const (
	batchRows = 4096
	// A row group waits in memory, compressed, until it is full.
	groupRows = 1 << 19
	pageBytes = 256 << 10
)

var codec = &zstd.Codec{Level: zstd.SpeedFastest}

// drafts are the files of one recording while they are written.
type drafts struct {
	mode    os.FileMode
	dir     string
	wanted  []Table
	files   map[Table]string // those that have rows
	closers []func()
	err     error // the first failure
}

// close may be called more than once.
func (d *drafts) close() error {
	for _, closeWriter := range d.closers {
		closeWriter()
	}
	d.closers = nil
	return outputError(d.err)
}

// writer takes the rows of one table. It encodes a batch on another goroutine while the next one fills.
type writer[Row any] struct {
	*drafts
	table       Table
	rows, spare []Row
	file        *os.File
	out         *pq.GenericWriter[Row]
	encoded     chan error // nil unless a batch is under way
}

// newWriter returns nil for a table that is not wanted.
func newWriter[Row any](d *drafts, t Table) *writer[Row] {
	if !slices.Contains(d.wanted, t) {
		return nil
	}
	w := &writer[Row]{drafts: d, table: t}
	d.closers = append(d.closers, w.finish)
	return w
}

// add does nothing on a nil writer. A failure shows in the drafts.
func (w *writer[Row]) add(row Row) {
	if w == nil {
		return
	}
	w.rows = append(w.rows, row)
	if len(w.rows) == batchRows {
		w.flush()
	}
}

func (w *writer[Row]) flush() {
	w.wait()
	batch := w.rows
	w.rows, w.spare = w.spare[:0], batch
	if w.err != nil || len(batch) == 0 {
		return
	}
	if w.file == nil {
		// The name is unique, lest two exports of one recording write to one file.
		name := filepath.Join(w.dir, rand.Text()+".tmp")
		w.file, w.err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, w.mode)
		if w.err != nil {
			return
		}
		w.files[w.table] = w.file.Name()
		w.out = pq.NewGenericWriter[Row](w.file, w.table.schema(), pq.Compression(codec),
			pq.MaxRowsPerRowGroup(groupRows),
			pq.PageBufferSize(min(pageBytes, len(batch)*pageBytes/batchRows+4<<10)))
	}
	encoded := make(chan error, 1)
	w.encoded = encoded
	go func() {
		_, err := w.out.Write(batch)
		encoded <- err
	}()
}

func (w *writer[Row]) wait() {
	if w.encoded != nil {
		w.err, w.encoded = cmp.Or(w.err, <-w.encoded), nil
	}
}

func (w *writer[Row]) finish() {
	w.flush()
	w.wait()
	if w.file != nil {
		w.err = cmp.Or(w.err, w.out.Close(), w.file.Close())
	}
}
