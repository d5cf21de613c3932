package anonymize

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/goscope/goscope/internal/base/outfile"
)

const listHeader = "# goscope's aliases and the originals. Do not share this file.\n"

// WithList runs use with names that are listed in a private file. It adds to an
// earlier list, which may be the only way back from a zip that has been sent.
func WithList(name string, use func(*Names) error) error {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("the list of names cannot be written: %w", err)
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	header := make([]byte, len(listHeader))
	if info.Size() == 0 {
		_, err = file.WriteString(listHeader)
	} else if _, readErr := file.ReadAt(header, 0); readErr != nil || string(header) != listHeader {
		return errors.Join(fmt.Errorf("%s exists and is not a list of names\nGive -names a new file",
			name), file.Close())
	}
	if err == nil {
		err = outfile.Buffered(file, func(w io.Writer) error {
			names := NewNames(w)
			return cmp.Or(use(names), names.Err())
		})
	}
	if err == nil || !info.Mode().IsRegular() {
		return cmp.Or(err, file.Close())
	}
	if info.Size() == 0 {
		return errors.Join(err, file.Close(), os.Remove(name))
	}
	return errors.Join(err, file.Close(), os.Truncate(name, info.Size()))
}
