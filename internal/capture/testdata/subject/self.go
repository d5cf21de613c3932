package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

func init() {
	scenes["describe"] = func() {
		fmt.Printf("%q\n%q\n", os.Args[2:], os.Environ())
		stacks := make([]byte, 1<<20)
		stacks = stacks[:runtime.Stack(stacks, true)]
		fmt.Println(runtime.NumGoroutine(), strings.Count(string(stacks), "goroutine "),
			strings.Contains(string(stacks), "runtime.goscope"))
		for fd := range 1024 {
			flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFD, 0)
			if errno == 0 && flags&syscall.FD_CLOEXEC == 0 {
				fmt.Println("inheritable", fd)
			}
		}
		_, file, line, _ := runtime.Caller(2)
		fmt.Println(file, line)
	}
	scenes["parent"] = func() {
		self, err := os.Executable()
		must(err)
		must(exec.Command(self, "child").Run())
		mark("last")
	}
	scenes["child"] = func() { mark("child") }

	scenes["flood"] = flood
	scenes["full-disk"] = func() {
		must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		ownTrace(os.DevNull, func() {}) // ends a generation while there is room
		flood()
	}
}

// flood writes several megabytes of trace.
func flood() {
	ping := make(chan int)
	go func() {
		for range ping {
		}
	}()
	for i := range 500_000 {
		ping <- i
	}
	fmt.Println("went on")
}
