package shop

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"testing"
	"time"
)

// live outweighs the harness, whose own memory would shift the GC's goal.
var live = make([]byte, 16<<20)

//go:noinline
func checkout() []byte { return make([]byte, 1024) }

// countCycles reports GC cycles per operation as plain go test sees them.
func countCycles(b *testing.B) func() {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	return func() {
		runtime.ReadMemStats(&after)
		if after.NumForcedGC != before.NumForcedGC {
			b.Fatal("a GC was forced")
		}
		b.ReportMetric(1e6*float64(after.NumGC-before.NumGC)/float64(b.N), "cycles/Mop")
	}
}

func BenchmarkN(b *testing.B) {
	defer countCycles(b)()
	for i := 0; i < b.N; i++ {
		checkout()
	}
}

func BenchmarkLoop(b *testing.B) {
	defer countCycles(b)()
	for b.Loop() {
		checkout()
	}
}

func BenchmarkParallel(b *testing.B) {
	defer countCycles(b)()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			checkout()
		}
	})
}

var setUps int

func BenchmarkUntimed(b *testing.B) {
	if setUps++; setUps > 2 { // the trial, and the run
		b.Fatal("the set-up was repeated")
	}
	if _, err := os.Stat("go.mod"); err != nil {
		b.Fatal(err)
	}
	for i := 0; i < 10000; i++ {
		checkout()
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		checkout()
		checkout()
		b.StartTimer()
		checkout()
	}
}

func BenchmarkCart(b *testing.B) {
	for _, name := range []string{"one item", "a+b/(c)", "one item"} {
		b.Run(name, BenchmarkN)
	}
	b.Run("skipped", func(b *testing.B) { b.Skip() })
}

func BenchmarkBad(b *testing.B) {
	b.Run("panic", func(b *testing.B) {
		if b.N > 1 {
			panic("the till is on fire")
		}
	})
	b.Run("error", func(b *testing.B) { b.Error("out of stock") })
	b.Run("skip", func(b *testing.B) { b.Skip() })
}

func BenchmarkMeddling(b *testing.B) {
	for name, meddle := range map[string]func(){
		"cpu":   func() { pprof.StartCPUProfile(io.Discard) },
		"mem":   func() { runtime.MemProfileRate = 4096 },
		"block": func() { runtime.SetBlockProfileRate(1) },
		"mutex": func() { runtime.SetMutexProfileFraction(1) },
		"trace": func() { trace.Start(io.Discard) },
		"off":   func() { runtime.MemProfileRate = 0 },
	} {
		meddle := meddle
		b.Run(name, func(b *testing.B) { meddle() })
	}
}

// BenchmarkEndless starts a child, notes both process ids, and never returns.
func BenchmarkEndless(b *testing.B) {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		b.Fatal(err)
	}
	pids, err := os.OpenFile(os.Getenv("SHOP_PIDS"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		b.Fatal(err)
	}
	fmt.Fprintln(pids, os.Getpid(), child.Process.Pid)
	time.Sleep(10 * time.Minute)
}
