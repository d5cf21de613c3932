// Archive packs its entries in parallel, then signs them all on one goroutine.
// With -fixed the signing is parallel too.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

type archive struct{ packed, signatures [200]byte }

func packEntry(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 1600 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func signEntry(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 10_000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func (a *archive) pack(first, step int) {
	for i := first; i < len(a.packed); i += step {
		a.packed[i] = packEntry(i)
	}
}

func (a *archive) sign(first, step int) {
	for i := first; i < len(a.packed); i += step {
		a.signatures[i] = signEntry(int(a.packed[i]))
	}
}

func parallel(phase func(first, step int)) {
	var wg sync.WaitGroup
	n := runtime.GOMAXPROCS(0)
	for w := range n {
		wg.Go(func() { phase(w, n) })
	}
	wg.Wait()
}

func main() {
	fixed := flag.Bool("fixed", false, "sign in parallel")
	flag.Parse()

	var a archive
	start := time.Now()
	parallel(a.pack)
	if *fixed {
		parallel(a.sign)
	} else {
		a.sign(0, 1)
	}
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}
