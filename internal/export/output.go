package export

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile streams into a file that appears whole or not at all. A device or a pipe is written directly.
func WriteFile(name string, write func(io.Writer) error) error {
	draft, flags := filepath.Join(filepath.Dir(name), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		draft, flags = name, os.O_WRONLY
	}
	file, err := os.OpenFile(draft, flags, 0o666)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s cannot be written: %w", name, pathErr.Err)
	}
	err = cmp.Or(Buffered(file, write), file.Close())
	if draft == name {
		return err
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, name)
}

// Buffered spares w the small writes.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
