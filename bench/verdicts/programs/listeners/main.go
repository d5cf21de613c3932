// Listeners subscribes each view to a bus and never unsubscribes, so the bus
// keeps every view alive. With -fixed a view unsubscribes when it is done.
package main

import (
	"flag"
	"fmt"
	"sync"
	"time"
)

type bus struct{ handlers sync.Map }

func (b *bus) subscribe(id int, f func()) (cancel func()) {
	b.handlers.Store(id, f)
	return func() { b.handlers.Delete(id) }
}

func openView(b *bus, id int) (cancel func()) {
	rows := make([][]byte, 128)
	for i := range rows {
		rows[i] = make([]byte, 1024)
	}
	return b.subscribe(id, func() { clear(rows) })
}

func browse(b *bus, user int, tidy bool) {
	for i := range 270 {
		cancel := openView(b, user*1000+i)
		time.Sleep(4 * time.Millisecond)
		if tidy {
			cancel()
		}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "unsubscribe closed views")
	flag.Parse()

	var b bus
	var wg sync.WaitGroup
	start := time.Now()
	for user := range 4 {
		wg.Go(func() { browse(&b, user, *fixed) })
	}
	wg.Wait()
	views := 0
	for range b.handlers.Range {
		views++
	}
	fmt.Printf("wall=%v views=%v\n", time.Since(start).Round(time.Millisecond), views)
}
