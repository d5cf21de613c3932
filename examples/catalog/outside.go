package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// playOutside prints the URL of a stock service, and then shops for two seconds.
func playOutside(catalogURL string) {
	stock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Millisecond)
		fmt.Fprintln(w, "in stock")
	}))
	fmt.Println(stock.URL)
	var shoppers sync.WaitGroup
	pauses := map[string]time.Duration{"products": 10 * time.Millisecond, "carts": 40 * time.Millisecond}
	for page, pause := range pauses {
		shoppers.Go(func() {
			ticks := time.Tick(pause)
			for id := range int(2 * time.Second / pause) {
				response, err := http.Get(fmt.Sprintf("%s/%s/%d", catalogURL, page, id))
				check(err)
				io.Copy(io.Discard, response.Body)
				response.Body.Close()
				<-ticks
			}
		})
	}
	shoppers.Wait()
}
