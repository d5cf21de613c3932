package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// printAllocations says how many objects a request takes in each router.
func printAllocations() {
	mux := http.NewServeMux()
	mux.HandleFunc("/mux/quick", quick)
	all := []http.Handler{mux, chiRouter(), ginRouter(), echo4Router(), echo5Router(), gorillaRouter()}
	for i, name := range []string{"mux", "chi", "gin", "echo4", "echo5", "gorilla"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/"+name+"/quick", nil)
		fmt.Println(name, testing.AllocsPerRun(200, func() { all[i].ServeHTTP(w, r) }))
	}
}
