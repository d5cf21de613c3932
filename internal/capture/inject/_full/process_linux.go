package runtime

import "internal/runtime/syscall/linux"

var goscopeStat struct {
	fd   int32
	text [1 << 10]byte
}

// goscopeProcessStat returns /proc/self/stat, or nothing. The first call comes
// before the program runs, so its descriptors are not disturbed.
func goscopeProcessStat() []byte {
	s := &goscopeStat
	if s.fd == 0 {
		s.fd = goscopeOpen("/proc/self/stat", _O_RDONLY)
	}
	n, errno := linux.Pread(int(s.fd), s.text[:], 0)
	if errno != 0 {
		return nil
	}
	return s.text[:n]
}
