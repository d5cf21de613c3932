package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gin-gonic/gin"
)

// printAllocations says how many objects a request takes in each router.
func printAllocations() {
	mux := http.NewServeMux()
	mux.HandleFunc("/mux/quick", quick)
	engine := gin.New() // with no logger, whose allocations depend on the latency
	engine.GET("/gin/quick", func(*gin.Context) {})
	all := []http.Handler{mux, chiRouter(), engine, echo4Router(), echo5Router(), gorillaRouter()}
	for i, name := range []string{"mux", "chi", "gin", "echo4", "echo5", "gorilla"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/"+name+"/quick", nil)
		fmt.Println(name, testing.AllocsPerRun(200, func() { all[i].ServeHTTP(w, r) }))
	}
}
