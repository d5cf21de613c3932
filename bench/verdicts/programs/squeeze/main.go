// Squeeze makes a new compressor for each short message. With -fixed each worker
// resets the one that it has.
package main

import (
	"bytes"
	"compress/flate"
	"flag"
	"io"
	"log"
	"sync"
)

func pack(w *flate.Writer, msg []byte) *flate.Writer {
	if w == nil {
		var err error
		w, err = flate.NewWriter(io.Discard, flate.BestSpeed)
		check(err)
	} else {
		w.Reset(io.Discard)
	}
	_, err := w.Write(msg)
	check(err)
	check(w.Close())
	return w
}

func main() {
	fixed := flag.Bool("fixed", false, "reuse the compressor")
	flag.Parse()

	msg := bytes.Repeat([]byte("status=ok "), 20)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			var w *flate.Writer
			for range 600 {
				if !*fixed {
					w = nil
				}
				w = pack(w, msg)
			}
		})
	}
	wg.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
