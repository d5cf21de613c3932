// Vans report their position at a steady rate over kept-alive connections, and a server keeps the latest.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

type position struct {
	Van      int
	Lat, Lon float64
}

type fleet struct {
	mu     sync.Mutex
	latest map[int]position
}

func (f *fleet) update(ctx *fasthttp.RequestCtx) {
	var p position
	if err := json.Unmarshal(ctx.PostBody(), &p); err != nil {
		ctx.Error(err.Error(), fasthttp.StatusBadRequest)
		return
	}
	f.mu.Lock()
	f.latest[p.Van] = p
	f.mu.Unlock()
	ctx.SetStatusCode(fasthttp.StatusNoContent)
}

func report(client *fasthttp.Client, url string, p position) error {
	req, resp := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(req)
	defer fasthttp.ReleaseResponse(resp)
	req.SetRequestURI(url)
	req.Header.SetMethod(fasthttp.MethodPost)
	if err := json.NewEncoder(req.BodyWriter()).Encode(p); err != nil {
		return err
	}
	if err := client.DoTimeout(req, resp, 5*time.Second); err != nil {
		return err
	}
	if resp.StatusCode() != fasthttp.StatusNoContent {
		return fmt.Errorf("status %d", resp.StatusCode())
	}
	return nil
}

func main() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	f := &fleet{latest: map[int]position{}}
	go fasthttp.Serve(ln, f.update)

	client := &fasthttp.Client{}
	defer client.CloseIdleConnections()
	url := "http://" + ln.Addr().String() + "/positions"
	var wg sync.WaitGroup
	for van := range 6 {
		wg.Go(func() {
			tick := time.NewTicker(25 * time.Millisecond)
			defer tick.Stop()
			for step := range 80 {
				<-tick.C
				if err := report(client, url, position{van, 52.1 + float64(step)/1e4, 5.1}); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	wg.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	fmt.Println(len(f.latest), "vans tracked")
}
