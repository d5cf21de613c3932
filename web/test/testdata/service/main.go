// Service answers forty requests on one connection. One of them is slow, and each leaks a goroutine.
package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime/trace"
	"time"
)

func get(url string) {
	response, err := http.Get(url)
	if err != nil {
		panic(err)
	}
	_ = response.Body.Close()
}

func fetchPrice(backend, id string) {
	get(backend + "/prices/" + id) // the slow call
}

func notify(never chan int) { never <- 1 }

func audit() {
	ctx, task := trace.NewTask(context.Background(), "audit")
	defer task.End()
	trace.Log(ctx, "begun", "")
	for i := range 29 {
		trace.Log(ctx, "entry", fmt.Sprint("ledger line ", i))
	}
}

func main() {
	prices := http.NewServeMux()
	prices.HandleFunc("GET /prices/{id}", func(_ http.ResponseWriter, r *http.Request) {
		time.Sleep(5 * time.Millisecond)
		if r.PathValue("id") == "20" {
			time.Sleep(700 * time.Millisecond)
		}
	})
	backend := httptest.NewServer(prices)
	orders := http.NewServeMux()
	orders.HandleFunc("GET /orders/{id}", func(_ http.ResponseWriter, r *http.Request) {
		go notify(make(chan int))
		fetchPrice(backend.URL, r.PathValue("id"))
	})
	front, done := httptest.NewServer(orders), make(chan bool)
	go func() {
		for id := range 40 {
			get(fmt.Sprint(front.URL, "/orders/", id))
		}
		close(done)
	}()
	<-done
	audit()
}
