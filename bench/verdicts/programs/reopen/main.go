// Reopen reads a small settings file anew for each item, in a pool of workers.
// With -fixed each worker reads it once.
package main

import (
	"crypto/sha256"
	"flag"
	"log"
	"os"
	"sync"
)

func current(path string) []byte {
	b, err := os.ReadFile(path)
	check(err)
	return b
}

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "read the file once")
	flag.Parse()

	f, err := os.CreateTemp("", "reopen")
	check(err)
	_, err = f.WriteString("level=3\n")
	check(err)
	check(f.Close())
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			var conf []byte
			for range 18_000 {
				if conf == nil || !*fixed {
					conf = current(f.Name())
				}
				work(len(conf) / 4)
			}
		})
	}
	wg.Wait()
	check(os.Remove(f.Name()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
