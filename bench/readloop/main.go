// Readloop reads a trace with golang.org/x/exp/trace and does nothing with it:
// the least that any tool built on that package must do.
package main

import (
	"errors"
	"io"
	"log"
	"os"

	"golang.org/x/exp/trace"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	reader, err := trace.NewReader(file)
	for err == nil {
		_, err = reader.ReadEvent()
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}
