package main

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func init() {
	files["sync a file's data"] = func() {
		f := newFile()
		defer f.Close()
		check(syscall.Fdatasync(int(f.Fd())))
		check(unix.Fdatasync(int(f.Fd())))
	}
}
