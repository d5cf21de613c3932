package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

func waitInCrowd() { select {} }

func init() {
	scenes["crowd"] = func() {
		for team, size := range map[string]int{"red": 300, "blue": 20} {
			pprof.Do(context.Background(), pprof.Labels("team", team), func(context.Context) {
				for range size {
					go waitInCrowd()
				}
			})
		}
		runtime.MemProfileRate = 8192
		runtime.SetBlockProfileRate(1)
		<-time.After(300 * time.Millisecond)
		must(pprof.Lookup("block").WriteTo(os.Stdout, 1))
	}
}
