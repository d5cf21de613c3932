// Outside spends known amounts where Go's profiler cannot look: in C, in the kernel, on a thread of C's and in a child.
package main

/*
#cgo CFLAGS: -O0 -fno-omit-frame-pointer
#include <pthread.h>
#include <time.h>

static long thread_ms(void) {
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

void *crunch(void *unused) {
	for (long end = thread_ms() + 200; thread_ms() < end;)
		for (volatile int i = 0; i < 500000; i++) {}
	return 0;
}

void crunch_on_thread(void) {
	pthread_t thread;
	pthread_create(&thread, 0, crunch, 0);
	pthread_join(thread, 0);
}
*/
import "C"

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	runtime.LockOSThread()
	if len(os.Args) > 1 {
		callC()
		return
	}
	callC()
	readZeros()
	touchPages()
	C.crunch_on_thread()
	must(exec.Command(os.Args[0], "child").Run())
}

//go:noinline
func callC() { C.crunch(nil) }

//go:noinline
func readZeros() {
	zeros, err := os.Open("/dev/zero")
	must(err)
	buffer := make([]byte, 1<<20)
	for end := C.thread_ms() + 200; C.thread_ms() < end; {
		_, err := zeros.Read(buffer)
		must(err)
	}
}

// touchPages takes 1,000 page faults.
//
//go:noinline
func touchPages() {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 1000*size, syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	must(err)
	_ = syscall.Madvise(pages, syscall.MADV_NOHUGEPAGE) // a kernel without huge pages refuses
	for i := 0; i < len(pages); i += size {
		pages[i] = 1
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
