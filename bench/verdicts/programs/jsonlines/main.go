// Jsonlines encodes small records straight to a file, on one goroutine. With
// -fixed it writes through a buffer.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"
)

func emit(w io.Writer) {
	enc := json.NewEncoder(w)
	for i := range 300_000 {
		check(enc.Encode(i))
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "buffer the output")
	flag.Parse()

	f, err := os.CreateTemp("", "jsonlines")
	check(err)
	if *fixed {
		w := bufio.NewWriter(f)
		emit(w)
		check(w.Flush())
	} else {
		emit(f)
	}
	check(f.Close())
	check(os.Remove(f.Name()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
