// Package secretfolder gets its names into the standard library's, by inlining and as type arguments.
package secretfolder

import (
	"slices"
	"sync"
	"time"
)

type SecretType struct{ SecretField int }

var Kept [][]byte

func (*SecretType) SecretMethod() {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 20 {
				mu.Lock()
				Kept = append(Kept, make([]byte, 1<<18))
				time.Sleep(time.Millisecond)
				mu.Unlock()
			}
		})
	}
	wg.Wait()
}

func SecretInliner() {
	sync.OnceFunc(func() {
		for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
			slices.SortFunc(make([]SecretType, 10000), func(a, b SecretType) int { return a.SecretField - b.SecretField })
		}
	})()
}
