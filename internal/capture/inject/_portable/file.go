package main

import (
	"os"
	"sync"
	"syscall"
)

// goscopeRecorderFile is a file whose descriptor the program may close, and get again for one of its own.
type goscopeRecorderFile struct {
	mu     sync.Mutex
	file   *os.File
	info   os.FileInfo
	former []*os.File // kept, since their finalizers would close the program's files
}

func goscopeRecorderOpen(path string) (*goscopeRecorderFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	return &goscopeRecorderFile{file: file, info: info}, err
}

func (f *goscopeRecorderFile) write(data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for tries := 1; ; tries++ {
		err := f.writeOnce(data)
		// The descriptor may be closed at any moment.
		if pathErr, ok := err.(*os.PathError); !ok || pathErr.Err != syscall.EBADF || tries == 8 {
			return err
		}
	}
}

func (f *goscopeRecorderFile) writeOnce(data []byte) error {
	if info, err := f.file.Stat(); err != nil || !os.SameFile(info, f.info) {
		again, err := goscopeRecorderOpen(f.file.Name())
		if again == nil {
			return err
		}
		f.file, f.former = again.file, append(f.former, f.file)
	}
	_, err := f.file.Write(data)
	return err
}
