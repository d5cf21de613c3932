package main

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
)

func ownTrace(path string, during func()) {
	f, err := os.Create(path)
	must(err)
	must(trace.Start(f))
	during()
	trace.Stop()
	must(f.Close())
}

func init() {
	scenes["own-profilers"] = func() {
		dir := os.Args[2]
		mark("before")
		burnBefore()
		profile, err := os.Create(filepath.Join(dir, "cpu.pprof"))
		must(err)
		must(pprof.StartCPUProfile(profile))
		ownTrace(filepath.Join(dir, "first.trace"), func() {
			mark("first")
			if trace.Start(discard{}) == nil {
				panic("two traces at once")
			}
			burnDuring()
		})
		pprof.StopCPUProfile()
		must(profile.Close())
		ownTrace(filepath.Join(dir, "second.trace"), func() { mark("second") })
		burnAfter()
		mark("last")
	}
	scenes["churn"] = func() {
		done := make(chan bool)
		go func() {
			for range 3 {
				must(pprof.StartCPUProfile(discard{}))
				pprof.StopCPUProfile()
			}
			close(done)
		}()
		go func() {
			for {
				runtime.GC()
			}
		}()
		for i := range 50 {
			name := strconv.Itoa(i)
			ownTrace(filepath.Join(os.Args[2], name), func() { mark(name) })
		}
		<-done
		mark("last")
	}
	scenes["exit-while-tracing"] = func() {
		must(trace.Start(discard{}))
		must(pprof.StartCPUProfile(discard{}))
		mark("last")
	}
}
