package main

import "syscall"

func pause(d *syscall.Timeval) { _, _ = syscall.Select(0, nil, nil, nil, d) }
