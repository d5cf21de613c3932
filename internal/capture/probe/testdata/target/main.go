// Target makes known calls. With the argument "wait" it prints "ready", and
// makes them once for each line of its input.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"target/assembly"
)

var sink int

//go:noinline
func pSleep(n int) { time.Sleep(time.Duration(n) * time.Millisecond) }

//go:noinline
func pRecurse(n int) int {
	var pad [100]int
	if pad[n%100] = n; n == 0 {
		time.Sleep(time.Millisecond)
		return 0
	}
	return pRecurse(n-1) + pad[n%7]
}

// pMigrate returns on another thread, because a second goroutine takes its first one.
//
//go:noinline
func pMigrate() {
	for first := syscall.Gettid(); syscall.Gettid() == first; {
		loseThread()
	}
}

//go:noinline
func loseThread() {
	started := make(chan bool)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- true
		time.Sleep(10 * time.Millisecond)
	}()
	<-started
}

//go:noinline
func pRecover(fail bool) {
	defer func() { _ = recover() }()
	pPanic(fail)
}

//go:noinline
func pLarge(n int) byte {
	var pad [100 << 10]byte
	pad[n] = 1
	return pad[n/2]
}

//go:noinline
func pLeaf(a, b int) (sum int) { return a + b }

//go:noinline
func pEmpty() {}

//go:noinline
//go:nosplit
func pNosplit() { sink = pLeaf(40, 2) }

//go:noinline
func pPanic(fail bool) {
	if fail {
		panic("planned")
	}
}

//go:noinline
func pGoexit() { runtime.Goexit() }

//go:noinline
func pGeneric[T any](v T) T { return v }

type pΩ struct{ n int }

//go:noinline
func (o *pΩ) größe() int { return o.n }

func pPartly(n int) int { return n*sink + 1 }

func wholly(n int) int { return sink / (n + 3) }

var indirect, indirectGeneric = pPartly, pGeneric[int]

//go:noinline
func pClosure(n int) func() { return func() { sink += n } }

func maker(n int) func() {
	return func() { sink += n }
}

var indirectMaker, made = maker, func() {}

// pFault may fault in its first instruction, which the kernel runs elsewhere.
//
//go:noinline
func pFault(n *int) int { return *n }

func survive(n *int) {
	defer func() { _ = recover() }()
	sink += pFault(n)
}

//go:noinline
func pRead(lines *bufio.Scanner) bool { return lines.Scan() }

func work() {
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { pSleep(20); pMigrate(); pRecurse(49); pLarge(3); pGoexit() })
	}
	wg.Wait()
	for i := range 10 {
		pRecover(i%2 == 0)
		survive(nil)
		survive(&i)
		made = maker(i)
		made()
		indirectMaker(i)()
		pEmpty()
		pNosplit()
		pGeneric("")
		pClosure(i)()
		sink += indirect(i) + indirectGeneric(i) + pPartly(i) + wholly(i) + new(pΩ).größe()
		assembly.Run()
	}
	fmt.Println("done")
}

func main() {
	if len(os.Args) < 2 {
		work()
		return
	}
	fmt.Println("ready")
	for lines := bufio.NewScanner(os.Stdin); pRead(lines); {
		work()
	}
	os.Exit(7)
}
