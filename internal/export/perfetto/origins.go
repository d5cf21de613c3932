package perfetto

import (
	"encoding/binary"

	"github.com/goscope/goscope/internal/base/tempfile"
)

const (
	pageEntries = 2048
	entrySize   = 4
)

// origins lists the origin of each goroutine, as package groups numbers them, in the order in which they
// appear. It is known when the goroutine ends, and a page of such goes to a temporary file.
type origins struct {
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

func (o *origins) reserve() (place int) {

	if o.length%pageEntries == 0 {
		o.pages[o.length/pageEntries] = new(page)
	}
	o.length++
	return o.length - 1
}

func (o *origins) fill(place, value int) {
	index := place / pageEntries
	p := o.pages[index]
	binary.LittleEndian.PutUint32(p.entries[place%pageEntries*entrySize:], uint32(value))
	p.filled++
	if p.filled < pageEntries {
		return
	}
	delete(o.pages, index)
	if o.file == nil && o.err == nil {
		o.file, o.err = tempfile.New("perfetto")
	}
	if o.err == nil {
		_, o.err = o.file.WriteAt(p.entries[:], int64(index)*int64(len(p.entries)))
	}
}

// next returns the numbers in order. It is good only while err is nil.
func (o *origins) next() int {
	index, entry := o.read/pageEntries, o.read%pageEntries
	o.read++
	if entry == 0 {
		o.reading = o.pages[index]
		if o.reading == nil {
			o.reading = new(page)
			if o.err == nil && o.read <= o.length {
				_, o.err = o.file.ReadAt(o.reading.entries[:], int64(index)*int64(len(o.reading.entries)))
			}
		}
	}
	return int(binary.LittleEndian.Uint32(o.reading.entries[entry*entrySize:]))
}

func (o *origins) close() {
	if o.file != nil {
		_ = o.file.Close() // nothing in it is wanted
	}
}
