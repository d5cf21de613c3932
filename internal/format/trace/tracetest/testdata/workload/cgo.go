package main

// void callFromThread(void);
import "C"

import "time"

//export called
func called() { time.Sleep(100 * time.Microsecond) }

func callbacks() { repeat(3, func() { C.callFromThread() }) }
