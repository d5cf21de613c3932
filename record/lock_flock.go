//go:build unix && !solaris && !aix

package record

import (
	"errors"
	"os"
	"syscall"
)

// lock marks a folder as in use, until unlock is called or the process dies.
func lock(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return func() {}, err
	}
	err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = errLocked
	}
	return func() { _ = folder.Close() }, err // nothing was written to it
}
