// Package outfile writes output files safely.
package outfile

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

// Write streams into a file that appears whole or not at all. The mode is for a new one: an existing
// file keeps its permissions and the symbolic links to it. A device or a pipe is written directly.
func Write(name string, mode fs.FileMode, write func(io.Writer) error) error {
	switch old, err := os.OpenFile(name, os.O_WRONLY, 0); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return unwritable(name, err)
	default:
		info, err := old.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return writeAndClose(old, name, write)
		}
		if err := old.Close(); err != nil {
			return unwritable(name, err)
		}
		mode = info.Mode().Perm()
	}
	final := resolve(name)
	dir, _ := filepath.Split(final)
	draft := dir + "." + rand.Text() + ".tmp"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return unwritable(name, err)
	}
	err = writeAndClose(file, name, write)
	if err == nil {
		err = unwritable(name, os.Rename(draft, final))
	}
	if err != nil {
		_ = os.Remove(draft) // the first failure says more
	}
	return err
}

// SameFile reports whether two names lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// SamePlace also holds for two names of a file that does not exist yet.
func SamePlace(a, b string) bool {
	a, b = resolve(a), resolve(b)
	return SameFile(a, b) || filepath.Base(a) == filepath.Base(b) && SameFile(filepath.Dir(a), filepath.Dir(b))
}

// resolve follows symbolic links to the name of a file, which need not exist.
func resolve(name string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		// Join would cancel a ".." against a folder that may be a link itself.
		if dir, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = dir + target
		}
		name = target
	}
	return name
}

// writeAndClose blames the file for its own failure, whichever recording was being written.
func writeAndClose(file *os.File, name string, write func(io.Writer) error) error {
	out := &Counter{W: file}
	err := Buffered(out, write)
	return cmp.Or(unwritable(name, out.Err), err, unwritable(name, file.Close()))
}

func unwritable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s cannot be written: %w\nName a file in a folder that can be written and has room",
		name, cmp.Or(errors.Unwrap(err), err))
}

// Buffered spares w the small writes.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// Counter keeps the number of bytes that W took, and its first error.
type Counter struct {
	W     io.Writer
	Bytes int64
	Err   error
}

func (c *Counter) Write(p []byte) (n int, err error) {
	if c.Err == nil {
		n, c.Err = c.W.Write(p)
		c.Bytes += int64(n)
	}
	return n, c.Err
}
