package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/goscope/goscope/bench/internal/trial"
)

var (
	goroutineTotal = regexp.MustCompile(`^goroutine profile: total (\d+)`)
	memoryInUse    = regexp.MustCompile(`(?m)^# (?:HeapAlloc|Stack) = (\d+)`)
)

func readProfile(ctx context.Context, admin, query string) ([]byte, error) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return trial.Fetch(ctx, client, http.MethodGet, fmt.Sprintf("http://%s/debug/pprof/%s", admin, query), "")
}

// isTraced reports whether a service is sending a trace.
func isTraced(ctx context.Context, admin string) bool {
	stacks, _ := readProfile(ctx, admin, "goroutine?debug=1")
	return bytes.Contains(stacks, []byte("net/http/pprof.Trace"))
}

// readSize returns a service's goroutines, and the bytes of its live heap and its stacks.
func readSize(ctx context.Context, admin string) (goroutines, memory int, err error) {
	stacks, err := readProfile(ctx, admin, "goroutine?debug=1")
	if err != nil {
		return 0, 0, err
	}
	heap, err := readProfile(ctx, admin, "heap?debug=1&gc=1")
	return sumOf(goroutineTotal, stacks), sumOf(memoryInUse, heap), err
}

func sumOf(figure *regexp.Regexp, text []byte) (sum int) {
	for _, match := range figure.FindAllSubmatch(text, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		sum += n
	}
	return sum
}
