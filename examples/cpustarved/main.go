// Cpustarved computes while busy copies of itself compete for the same cores:
// its goroutines count as running, but mostly wait for the kernel.
// With -fixed it starts no copies.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

func compute(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 2000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

// spin keeps a core busy until standard input closes.
func spin() {
	go func() {
		for {
			compute(0)
		}
	}()
	_, err := io.Copy(io.Discard, os.Stdin)
	must(err)
}

func startNeighbour() (stop func()) {
	self, err := os.Executable()
	must(err)
	cmd := exec.Command(self, "-neighbour")
	cmd.Env = []string{"GOMAXPROCS=2"}
	stdin, err := cmd.StdinPipe()
	must(err)
	must(cmd.Start())
	return func() {
		must(stdin.Close())
		must(cmd.Wait())
	}
}

func main() {
	neighbour := flag.Bool("neighbour", false, "spin until standard input closes")
	fixed := flag.Bool("fixed", false, "start no busy neighbours")
	flag.Parse()

	if *neighbour {
		spin()
		return
	}
	if !*fixed {
		for range 2 * runtime.NumCPU() {
			defer startNeighbour()()
		}
	}
	start := time.Now()
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for w := range workers {
		wg.Go(func() {
			for i := w; i < 750; i += workers {
				compute(i)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
