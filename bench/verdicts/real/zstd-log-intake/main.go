// Takes in a steady flow of compressed log batches and counts the errors in them.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"runtime"
	"time"

	"github.com/klauspost/compress/zstd"
)

func makeBatch(enc *zstd.Encoder, n int) []byte {
	var text []byte
	for i := range 30 {
		level := "info"
		if (n+i)%17 == 0 {
			level = "error"
		}
		text = fmt.Appendf(text, "level=%s host=web%d request=%d\n", level, n%12, n*30+i)
	}
	return enc.EncodeAll(text, nil)
}

func countErrors(batch io.Reader) (int, error) {
	dec, err := zstd.NewReader(batch)
	if err != nil {
		return 0, err
	}
	n := 0
	lines := bufio.NewScanner(dec)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte("level=error")) {
			n++
		}
	}
	return n, lines.Err()
}

func main() {
	enc, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		log.Fatal(err)
	}
	defer enc.Close()
	tick := time.NewTicker(8 * time.Millisecond)
	defer tick.Stop()
	total := 0
	for i := range 250 {
		<-tick.C
		n, err := countErrors(bytes.NewReader(makeBatch(enc, i)))
		if err != nil {
			log.Fatal(err)
		}
		total += n
	}
	fmt.Println(total, "errors;", runtime.NumGoroutine(), "goroutines")
}
