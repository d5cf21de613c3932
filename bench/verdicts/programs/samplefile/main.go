// Samplefile decodes four-byte samples straight from a file, one read each.
// With -fixed it reads through a bufio.Reader.
package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"
)

func sumSamples(r io.Reader) (total uint64) {
	var buf [4]byte
	for {
		_, err := io.ReadFull(r, buf[:])
		if errors.Is(err, io.EOF) {
			return total
		}
		must(err)
		total += uint64(binary.LittleEndian.Uint32(buf[:]))
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "buffer the reads")
	flag.Parse()

	f, err := os.CreateTemp("", "samples")
	must(err)
	defer os.Remove(f.Name())
	defer f.Close()
	_, err = f.WriteAt(bytes.Repeat([]byte{1, 0, 0, 0}, 600_000), 0)
	must(err)

	var r io.Reader = f
	if *fixed {
		r = bufio.NewReaderSize(f, 64<<10)
	}
	start := time.Now()
	total := sumSamples(r)
	fmt.Printf("wall=%v total=%v\n", time.Since(start).Round(time.Millisecond), total)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
