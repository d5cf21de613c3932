package main

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// One call is enough, since the trace has every system call.
var files = map[string]func(){
	"sync a file": func() {
		f := newFile()
		defer f.Close()
		check(f.Sync())
		check(syscall.Fsync(int(f.Fd())))
		check(unix.Fsync(int(f.Fd())))
	},
	"sync a mapping": func() {
		f := newFile()
		defer f.Close()
		mapping := must(unix.Mmap(int(f.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
		mapping[0]++
		check(unix.Msync(mapping, unix.MS_SYNC))
	},
	"use a file at an offset": func() {
		f := newFile()
		defer f.Close()
		must(f.WriteAt([]byte("b"), 1))
		must(f.ReadAt(make([]byte, 1), 1))
	},
	"replace a file": func() {
		check(os.WriteFile("state.new", []byte("a"), 0o600))
		check(os.Rename("state.new", "state"))
	},
}

func newFile() *os.File {
	f := must(os.CreateTemp(".", ""))
	must(f.WriteString("a"))
	return f
}
