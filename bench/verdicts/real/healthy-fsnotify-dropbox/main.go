// A scanner drops a page into a folder at a steady rate, and a watcher takes the checksum of each.
package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const pages = 60

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func scan(dir string) {
	tick := time.NewTicker(30 * time.Millisecond)
	defer tick.Stop()
	for i := range pages {
		<-tick.C
		name := filepath.Join(dir, fmt.Sprint("page", i))
		check(os.WriteFile(name+".part", bytes.Repeat([]byte{byte(i)}, 4096), 0o600))
		check(os.Rename(name+".part", name+".raw"))
	}
}

func collect(w *fsnotify.Watcher) map[string]uint32 {
	sums := map[string]uint32{}
	for len(sums) < pages {
		select {
		case ev := <-w.Events:
			if ev.Has(fsnotify.Create) && filepath.Ext(ev.Name) == ".raw" {
				data, err := os.ReadFile(ev.Name)
				check(err)
				sums[ev.Name] = crc32.ChecksumIEEE(data)
			}
		case err := <-w.Errors:
			check(err)
		}
	}
	return sums
}

func main() {
	dir, err := os.MkdirTemp("", "pages")
	check(err)
	defer os.RemoveAll(dir)
	w, err := fsnotify.NewWatcher()
	check(err)
	defer w.Close()
	check(w.Add(dir))
	go scan(dir)
	fmt.Println(len(collect(w)), "pages collected")
}
