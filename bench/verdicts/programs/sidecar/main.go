// Sidecar checksums blocks beside a child process that burns every core.
// With -fixed the child is not started.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

type sidecar struct {
	cmd   *exec.Cmd
	stdin io.Closer
}

func (s *sidecar) start() {
	self, err := os.Executable()
	must(err)
	s.cmd = exec.Command(self, "-burn")
	s.cmd.Env = []string{"GOMAXPROCS=" + strconv.Itoa(3*runtime.NumCPU())}
	s.stdin, err = s.cmd.StdinPipe()
	must(err)
	must(s.cmd.Start())
}

func (s *sidecar) stop() {
	must(s.stdin.Close())
	must(s.cmd.Wait())
}

func checksum(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 4000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func scrub(left *atomic.Int64) {
	for left.Add(-1) >= 0 {
		checksum(0)
	}
}

func main() {
	burn := flag.Bool("burn", false, "burn CPU until standard input closes")
	fixed := flag.Bool("fixed", false, "run without the child")
	flag.Parse()

	var left atomic.Int64
	left.Store(280)
	if *burn {
		left.Store(math.MaxInt64)
		for range runtime.GOMAXPROCS(0) {
			go scrub(&left)
		}
		_, err := io.Copy(io.Discard, os.Stdin)
		must(err)
		return
	}
	if !*fixed {
		var s sidecar
		s.start()
		defer s.stop()
	}
	var wg sync.WaitGroup
	start := time.Now()
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() { scrub(&left) })
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
