// Badge swipes arrive at a steady rate, and a pool of workers checks the signature of each.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/ants/v2"
)

var key = []byte("front door")

type swipe struct{ badge, signature []byte }

func sign(badge []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(badge)
	return mac.Sum(nil)
}

func main() {
	var wg sync.WaitGroup
	var admitted atomic.Int64
	pool, err := ants.NewPoolWithFunc(16, func(arg any) {
		defer wg.Done()
		if s := arg.(swipe); hmac.Equal(sign(s.badge), s.signature) {
			admitted.Add(1)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Release()

	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for round := range 180 {
		<-tick.C
		for door := range 4 {
			badge := fmt.Appendf(nil, "badge-%d-%d", door, round)
			s := swipe{badge, sign(badge)}
			if round%30 == 0 {
				s.signature = nil
			}
			wg.Add(1)
			if err := pool.Invoke(s); err != nil {
				log.Fatal(err)
			}
		}
	}
	wg.Wait()
	fmt.Println(admitted.Load(), "of 720 admitted")
}
