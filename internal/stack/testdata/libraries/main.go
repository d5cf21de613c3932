// Command libraries plays the scenes that its arguments name, all at once, and writes its execution trace to standard
// output until that is closed. Each scene has a real library do one thing.
package main

import (
	"context"
	"io"
	"log"
	"maps"
	"os"
	"runtime/pprof"
	"runtime/trace"
)

func main() {
	scenes := maps.Clone(waits)
	maps.Copy(scenes, clients)
	maps.Copy(scenes, files)
	for name, step := range computations {
		scenes[name] = func() {
			for {
				step()
			}
		}
	}
	check(pprof.StartCPUProfile(io.Discard)) // its samples enter the trace
	check(trace.Start(os.Stdout))
	for _, name := range os.Args[1:] {
		if scenes[name] == nil {
			log.Fatalf("there is no scene %q", name)
		}
		go func() {
			trace.Log(context.Background(), "scene", name)
			scenes[name]()
		}()
	}
	select {}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
