package perfetto

import (
	"encoding/binary"

	"github.com/goscope/goscope/internal/base/tempfile"
)

const (
	pageEntries = 2048
	entrySize   = 4
)

// roster lists a number for each goroutine, in the order in which they appear.
// The number is known when the goroutine ends, and a page of such goes to a temporary file.
type roster struct {
	length int
	pages  map[int]*page // those with an entry to be filled
	file   *tempfile.File
	err    error // the first of file

	read    int
	reading *page
}

type page struct {
	entries [pageEntries * entrySize]byte
	filled  int
}

func (r *roster) reserve() (place int) {
	if r.pages == nil {
		r.pages = map[int]*page{}
	}
	if r.length%pageEntries == 0 {
		r.pages[r.length/pageEntries] = new(page)
	}
	r.length++
	return r.length - 1
}

func (r *roster) fill(place, value int) {
	index := place / pageEntries
	p := r.pages[index]
	binary.LittleEndian.PutUint32(p.entries[place%pageEntries*entrySize:], uint32(value))
	p.filled++
	if p.filled < pageEntries {
		return
	}
	delete(r.pages, index)
	if r.file == nil && r.err == nil {
		r.file, r.err = tempfile.New("perfetto")
	}
	if r.err == nil {
		_, r.err = r.file.WriteAt(p.entries[:], int64(index)*int64(len(p.entries)))
	}
}

// next returns the numbers in order. It is good only while err is nil.
func (r *roster) next() int {
	index, entry := r.read/pageEntries, r.read%pageEntries
	r.read++
	if entry == 0 {
		r.reading = r.pages[index]
		if r.reading == nil {
			r.reading = new(page)
			if r.err == nil && r.read <= r.length {
				_, r.err = r.file.ReadAt(r.reading.entries[:], int64(index)*int64(len(r.reading.entries)))
			}
		}
	}
	return int(binary.LittleEndian.Uint32(r.reading.entries[entry*entrySize:]))
}

func (r *roster) close() {
	if r.file != nil {
		_ = r.file.Close() // nothing in it is wanted
	}
}
