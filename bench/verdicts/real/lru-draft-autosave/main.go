// Editors keep their recent drafts in a cache, which hands the oldest to an archive service when it is full.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru"
)

const editors = 8

func archiveService(w http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body)
	time.Sleep(3 * time.Millisecond)
	w.WriteHeader(http.StatusNoContent)
}

type archive struct {
	url    string
	client *http.Client
	stored atomic.Int64
}

func (a *archive) store(id, text any) {
	resp, err := a.client.Post(a.url+"/drafts/"+id.(string), "text/plain", strings.NewReader(text.(string)))
	if err != nil {
		log.Fatal(err)
	}
	resp.Body.Close()
	a.stored.Add(1)
}

func saveDraft(drafts *lru.Cache, id, line string) {
	text := ""
	if old, ok := drafts.Get(id); ok {
		text = old.(string)
	}
	drafts.Add(id, text+line)
}

func main() {
	srv := httptest.NewServer(http.HandlerFunc(archiveService))
	defer srv.Close()
	a := &archive{url: srv.URL, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: editors}}}
	drafts, err := lru.NewWithEvict(64, a.store)
	if err != nil {
		log.Fatal(err)
	}
	var wg sync.WaitGroup
	for e := range editors {
		wg.Go(func() {
			for i := range 280 {
				saveDraft(drafts, fmt.Sprintf("%d-%d", e, i/4), "One more sentence.\n")
			}
		})
	}
	wg.Wait()
	fmt.Println(a.stored.Load(), "drafts archived;", drafts.Len(), "cached")
}
