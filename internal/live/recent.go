package live

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/base/tempfile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

// The generations of the last half minute are kept, in temporary files, but never more than these bytes.
const (
	Kept      = 30 * time.Second
	mostBytes = 1 << 30
)

var errTooLarge = errors.New("one second of the trace has more than 1 GiB")

// recent is the end of a trace.
type recent struct {
	mu          sync.Mutex
	manifest    recording.Manifest
	header      []byte
	generations []*generation
}

type generation struct {
	file     *tempfile.File
	size     int64
	from, to time.Time // as it arrived
	// users counts recent itself, and each excerpt that has it.
	users int
}

// fill takes a trace in. The one before it stays until there is something of the new one, so that it can be saved.
func (r *recent) fill(m recording.Manifest, in io.Reader, arrived func()) error {
	from := time.Now()
	splitter, err := trace.NewSplitter(in)
	for isFirst := true; err == nil; isFirst = false {
		g := &generation{from: from, users: 1}
		g.file, err = tempfile.New("top")
		if err != nil {
			break
		}
		err = splitter.Next(g)
		if err != nil {
			_ = g.file.Close()
			break
		}
		g.to, from = time.Now(), time.Now()
		r.add(g, isFirst, m, splitter.Header)
		arrived()
	}
	return err
}

func (g *generation) Write(data []byte) (int, error) {
	g.size += int64(len(data))
	if g.size > mostBytes {
		return 0, errTooLarge
	}
	return g.file.Write(data)
}

func (r *recent) add(g *generation, isFirst bool, m recording.Manifest, header []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.manifest, r.header, r.generations = m, header, append(r.generations, g)
	keep := 1
	if !isFirst {
		keep = len(r.last(Kept))
	}
	old := len(r.generations) - keep
	release(r.generations[:old])
	r.generations = slices.Delete(r.generations, 0, old)
}

// last returns the generations that come nearest to covering some time.
func (r *recent) last(length time.Duration) []*generation {
	const halfAGeneration = 500 * time.Millisecond
	all, size := r.generations, int64(0)
	for i, g := range slices.Backward(all) {
		size += g.size
		if size > mostBytes {
			return all[i+1:]
		}
		if all[len(all)-1].to.Sub(g.from) > length-halfAGeneration {
			return all[i:]
		}
	}
	return all
}

func release(generations []*generation) {
	for _, g := range generations {
		g.users--
		if g.users == 0 {
			_ = g.file.Close() // it is only read
		}
	}
}

// excerpt is the last part of the trace, as a trace of its own.
type excerpt struct {
	io.Reader
	manifest recording.Manifest
	from, to time.Time
	close    func()
}

// excerpt returns nil if there is nothing yet.
func (r *recent) excerpt(length time.Duration) *excerpt {
	r.mu.Lock()
	defer r.mu.Unlock()
	generations := slices.Clone(r.last(length))
	if len(generations) == 0 {
		return nil
	}
	parts := []io.Reader{bytes.NewReader(r.header)}
	for _, g := range generations {
		g.users++
		parts = append(parts, io.NewSectionReader(g.file, 0, g.size))
	}
	e := &excerpt{Reader: io.MultiReader(parts...), manifest: r.manifest}
	e.from, e.to, e.manifest.TraceFlushed = generations[0].from, generations[len(generations)-1].to, true
	e.close = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		release(generations)
	}
	return e
}

func (r *recent) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	release(r.generations)
	r.generations = nil
}
