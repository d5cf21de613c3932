// Paginate lists a collection through a slow HTTP API in small pages, one after
// another. With -fixed it asks for one large page.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

const items = 400

func list(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi(r.FormValue("limit"))
	must(err)
	time.Sleep(30 * time.Millisecond)
	must(json.NewEncoder(w).Encode(make([]int, n)))
}

type api struct {
	client *http.Client
	base   string
}

func (a *api) page(limit int) (ids []int) {
	resp, err := a.client.Get(a.base + "?limit=" + strconv.Itoa(limit))
	must(err)
	defer resp.Body.Close()
	must(json.NewDecoder(resp.Body).Decode(&ids))
	return ids
}

func (a *api) listAll(limit int) (ids []int) {
	for len(ids) < items {
		ids = append(ids, a.page(limit)...)
	}
	return ids
}

func main() {
	fixed := flag.Bool("fixed", false, "ask for one large page")
	flag.Parse()

	srv := httptest.NewServer(http.HandlerFunc(list))
	defer srv.Close()
	limit := 10
	if *fixed {
		limit = items
	}
	a := &api{srv.Client(), srv.URL}
	start := time.Now()
	ids := a.listAll(limit)
	fmt.Printf("wall=%v items=%v\n", time.Since(start).Round(time.Millisecond), len(ids))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
