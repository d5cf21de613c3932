package reading

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

var statmPath = []byte("/proc/self/statm\x00")

// residentBytes makes the system call itself, since syscall.Open allocates a copy of the path.
func residentBytes() int64 {
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC
	fd, _, errno := syscall.Syscall(syscall.SYS_OPENAT, 0, uintptr(unsafe.Pointer(&statmPath[0])), flags)
	if errno != 0 {
		return 0
	}
	var statm [64]byte
	n, _ := syscall.Read(int(fd), statm[:])
	_ = syscall.Close(int(fd))
	_, rest, _ := bytes.Cut(statm[:max(n, 0)], []byte(" "))
	resident, _, _ := bytes.Cut(rest, []byte(" "))
	pages, _ := strconv.ParseInt(string(resident), 10, 64)
	return pages * int64(os.Getpagesize())
}
