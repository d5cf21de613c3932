// Subject plays the scene named by its first argument.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/trace"
	"time"
)

var scenes = map[string]func(){}

func main() {
	scenes[os.Args[1]]()
}

// mark puts a message in the trace, by which a test sees how far that goes.
func mark(message string) { trace.Log(context.Background(), "mark", message) }

// ready tells the test that it may send signals.
func ready() { fmt.Println("ready", os.Getpid()) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func sleepForEver() { time.Sleep(time.Hour) }
