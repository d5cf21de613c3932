// Command sizes makes the recordings whose sizes docs/jobs/fleet.md gives: of an HTTP
// server under a steady load, which comes from a second process.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/trace"
	"sync"
	"time"

	"github.com/goscope/goscope/record"
	"github.com/goscope/goscope/record/recordhttp"
)

var (
	mode   = flag.String("mode", "profiles", "profiles, traced or flight")
	dir    = flag.String("o", "recordings", "the folder of recordings")
	rate   = flag.Int("rate", 200, "requests per second")
	length = flag.Duration("duration", 185*time.Second, "how long the load lasts")
	target = flag.String("load", "", "be the client of this URL")
)

func main() {
	flag.Parse()
	if *target != "" {
		load()
		return
	}
	opts := record.Options{Dir: *dir, Service: "shop", BlockRate: 10_000, OnError: func(err error) { log.Fatal(err) }}
	var flight *record.Flight
	var stop func() error
	switch *mode {
	case "profiles":
		stop = record.StartContinuous(opts).Stop
	case "traced":
		opts.Profilers = record.All
		stop = record.StartContinuous(opts).Stop
	case "flight":
		flight = record.StartFlight(record.FlightOptions{Options: opts, MinInterval: time.Second})
		stop = flight.Stop
		go func() {
			for range time.Tick(time.Minute) {
				flight.Trigger("a minute has passed")
			}
		}()
	default:
		log.Fatalf("there is no mode %q", *mode)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /cart/{user}", cart)
	server := httptest.NewServer(recordhttp.Middleware(flight, time.Hour, mux))

	client := exec.Command(os.Args[0], append(os.Args[1:], "-load", server.URL)...)
	client.Stderr = os.Stderr
	err := client.Run()
	server.Close()
	if err := errors.Join(err, stop()); err != nil {
		log.Fatal(err)
	}
}

type item struct {
	Name  string
	Price int
}

var carts sync.Map

// cart waits as if for a database, and answers with 50 items in JSON.
func cart(w http.ResponseWriter, r *http.Request) {
	trace.WithRegion(r.Context(), "query", func() { time.Sleep(time.Millisecond + rand.N(4*time.Millisecond)) })
	defer trace.StartRegion(r.Context(), "render").End()
	items := make([]item, 50)
	for i := range items {
		items[i] = item{fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.PathValue("user"), i))), rand.N(10_000)}
	}
	carts.Store(r.PathValue("user"), items)
	_ = json.NewEncoder(w).Encode(items) // the client may have gone
}

func load() {
	const connections = 8
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	end := time.Now().Add(*length)
	var clients sync.WaitGroup
	for range connections {
		clients.Go(func() {
			period := connections * time.Second / time.Duration(*rate)
			for next := time.Now().Add(rand.N(period)); next.Before(end); next = next.Add(period) {
				time.Sleep(time.Until(next))
				response, err := client.Get(fmt.Sprint(*target, "/cart/", rand.N(1000)))
				if err != nil {
					log.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		})
	}
	clients.Wait()
}
