package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/goscope/goscope/internal/base/tempfile"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/perf"
)

// perfCache keeps all samples, since each reading may have to run perf.
type perfCache struct {
	sync.Mutex
	data *perf.Data
}

// HasPerf reports whether there are samples of Linux perf to read.
func (r *Recording) HasPerf() bool { return r.perf != nil || r.perfName() != "" }

// perfName prefers the text, which needs no perf, and has names from a binary that may be gone.
func (r *Recording) perfName() string {
	if r.folder == nil {
		return ""
	}
	for _, name := range []string{PerfTextFile, PerfDataFile} {
		if _, err := fs.Stat(r.folder, name); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	return ""
}

// PerfEntry returns what the manifest says of perf's files, which may be nothing.
func (r *Recording) PerfEntry() FileEntry {
	for _, f := range r.manifest().Files {
		if f.Kind == KindPerf {
			return f
		}
	}
	return FileEntry{}
}

// Perf reads perf's samples in a window of its clock.
func (r *Recording) Perf(ctx context.Context, window perf.Window) (data *perf.Data, err error) {
	if window != (perf.Window{}) {
		return r.readPerf(ctx, window)
	}
	r.wholePerf.Lock()
	defer r.wholePerf.Unlock()
	if r.wholePerf.data == nil {
		r.wholePerf.data, err = r.readPerf(ctx, window)
	}
	return r.wholePerf.data, err
}

func (r *Recording) readPerf(ctx context.Context, window perf.Window) (*perf.Data, error) {
	name := r.perfName()
	if r.perf != nil {
		return r.perf.parsePerf(ctx, window)
	} else if name == "" {
		return nil, nil
	}
	file, err := openFile(r.folder.Open(name))
	if err != nil {
		return nil, describe(name, err)
	}
	defer file.Close()
	data, err := file.parsePerf(ctx, window)
	if err != nil {
		return nil, describe(name, err)
	}
	// A text that is cut at the end of a line looks whole.
	if size, written := file.Size(), r.writtenSize(name); !data.Cut && size >= 0 && size < written {
		data.Cut = true
		data.Warnings = append(data.Warnings, fmt.Sprintf("%s is cut short: it has %s of the %s that were recorded",
			name, units.Bytes(size), units.Bytes(written)))
	}
	return data, nil
}

func (f *File) parsePerf(ctx context.Context, window perf.Window) (*perf.Data, error) {
	if !perf.IsData(f.head) {
		return perf.Parse(ctx, f.reader(), window)
	}
	if section, ok := f.Source.(*io.SectionReader); ok {
		outer, _, _ := section.Outer()
		if file, ok := outer.(*os.File); ok {
			return perf.ParseData(ctx, file, window)
		}
	}
	// perf needs a file that it can seek in.
	file, err := tempfile.New("perf")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := io.Copy(file, f.reader()); err != nil {
		return nil, err
	}
	return perf.ParseData(ctx, file.File, window)
}
