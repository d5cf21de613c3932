// Backoff retries a permanent error with exponential back-off before it turns
// to its fallback. With -fixed it gives up on a permanent error at once.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"
)

var errUnknownRegion = errors.New("unknown region")

func lookup(region string) error {
	if region != "default" {
		return errUnknownRegion
	}
	return nil
}

func retry(op func() error, permanent error) error {
	err := op()
	for delay := 10 * time.Millisecond; err != nil && !errors.Is(err, permanent) && delay < time.Second; delay *= 2 {
		time.Sleep(delay)
		err = op()
	}
	return err
}

func connect(permanent error) error {
	if retry(func() error { return lookup("north") }, permanent) == nil {
		return nil
	}
	return lookup("default")
}

func migrate(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 60_000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	fixed := flag.Bool("fixed", false, "do not retry permanent errors")
	flag.Parse()

	var permanent error
	if *fixed {
		permanent = errUnknownRegion
	}
	start := time.Now()
	migrate(0)
	must(connect(permanent))
	migrate(1)
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
