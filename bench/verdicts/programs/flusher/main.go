// Flusher is healthy: it gathers paced events and writes them out on a timer.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"time"
)

func flush(in <-chan int, w *bufio.Writer) {
	tick := time.Tick(250 * time.Millisecond)
	for {
		select {
		case v, ok := <-in:
			if !ok {
				check(w.Flush())
				return
			}
			_, err := fmt.Fprintln(w, v)
			check(err)
		case <-tick:
			check(w.Flush())
		}
	}
}

func main() {
	f, err := os.CreateTemp("", "flusher")
	check(err)
	events := make(chan int, 64)
	go func() {
		for v := range 180 {
			time.Sleep(5 * time.Millisecond)
			events <- v
		}
		close(events)
	}()
	flush(events, bufio.NewWriter(f))
	check(f.Close())
	check(os.Remove(f.Name()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
