package recording

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

// checkListed compares the folder with the manifest's list of files.
func (r *Recording) checkListed() {
	var absent, short []string
	for _, f := range r.Manifest.Files {
		info, err := fs.Stat(r.folder, f.Name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, f.Name)
		// The readers of the other kinds find a cut by themselves.
		case err == nil && info.Size() < f.Bytes && (f.Kind == KindDump || f.Kind == KindMetrics):
			short = append(short, f.Name)
		}
	}
	r.lack(absent, "the manifest lists %s, which the recording lacks; copy it again")
	r.lack(short, "the manifest lists more of %s than the recording has; copy it again")
}

func (r *Recording) lack(names []string, format string) {
	const mostNamed = 8
	if len(names) == 0 {
		return
	}
	r.Lacks = append(r.Lacks, names...)
	r.Warnings = append(r.Warnings, plaintext.Clean(fmt.Sprintf(format, units.FirstFew(names, mostNamed))))
}
