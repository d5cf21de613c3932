// Mailer is healthy: a rate limit at the source paces a pipeline of quick stages.
package main

import (
	"crypto/sha256"
	"fmt"
	"time"
)

func compose(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 300 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	recipients, letters := make(chan int), make(chan byte)
	start := time.Now()
	go func() {
		defer close(recipients)
		limit := time.NewTicker(5 * time.Millisecond)
		defer limit.Stop()
		for id := range 230 {
			<-limit.C
			recipients <- id
		}
	}()
	go func() {
		defer close(letters)
		for id := range recipients {
			letters <- compose(id)
		}
	}()
	sent := 0
	for range letters {
		sent++
	}
	fmt.Printf("wall=%v sent=%v\n", time.Since(start).Round(time.Millisecond), sent)
}
