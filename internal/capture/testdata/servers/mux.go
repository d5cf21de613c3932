package main

import (
	"errors"
	"net/http"
	"net/http/pprof"
	"sync"
	"time"
)

func playServeMux() {
	inner := http.NewServeMux()
	inner.HandleFunc("GET /items/{id}", muxNested)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mux/function/{id}", muxFunction)
	mux.HandleFunc("/mux/any/{id}", muxAnyMethod)
	mux.HandleFunc("GET /mux/method", new(shop).cart)
	mux.Handle("GET /mux/type", new(shop))
	mux.Handle("GET /mux/closure", muxClosure())
	mux.Handle("GET /mux/adapted/a", adapt(muxAdaptedA))
	mux.Handle("GET /mux/adapted/b", adapt(muxAdaptedB))
	mux.Handle("GET /mux/failing/a", failing(muxFailingA))
	mux.Handle("GET /mux/failing/b", failing(muxFailingB))
	mux.Handle("/mux/nested/", http.StripPrefix("/mux/nested", inner))
	mux.Handle("GET /mux/timed", http.TimeoutHandler(http.HandlerFunc(muxTimed), time.Minute, ""))
	mux.Handle("GET /mux/timed/quick", http.TimeoutHandler(http.HandlerFunc(quick), time.Minute, ""))
	mux.Handle("GET /mux/aside", aside(http.HandlerFunc(muxAside)))
	mux.HandleFunc("GET /mux/helped", muxHelped)
	mux.HandleFunc("GET /mux/quick", quick)
	mux.Handle("GET /mux/audited/quick", auditing(http.HandlerFunc(quick)))
	mux.Handle("GET /mux/audited/slow", auditing(http.HandlerFunc(muxAudited)))
	mux.HandleFunc("/mux/folder/{id}/", quick)
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	s := serve(logging(mux))
	s.ask(
		"GET /mux/function/madeup?madeup", "MADEUP /mux/any/madeup", "GET /mux/method", "GET /mux/type",
		"GET /mux/closure", "GET /mux/adapted/a", "GET /mux/adapted/b", "GET /mux/failing/a", "GET /mux/failing/b",
		"GET /mux/nested/items/madeup", "GET /mux/timed", "GET /mux/timed/quick", "GET /mux/aside", "GET /mux/helped",
		"GET /mux/quick", "GET /mux/audited/quick", "GET /mux/audited/slow",
		// No route takes these.
		"GET /madeup", "GET /mux/folder/madeup", "CONNECT /mux/folder/madeup", "MADEUP /mux/quick")
	s.ask("GET /debug/pprof/goroutine?debug=2", "GET /debug/pprof/heap")

	all := http.NewServeMux()
	all.HandleFunc("GET /timed/{id}", muxAllTimed)
	serve(logging(http.TimeoutHandler(all, time.Minute, ""))).ask("GET /timed/madeup")
	serve(neverSeenAround(http.HandlerFunc(quick))).ask("GET /madeup")
}

func logging(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		logger.Print("before")
		next.ServeHTTP(w, r)
		logger.Print("after")
	})
}

func neverSeenAround(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r)
		logger.Print("after")
	})
}

// auditing is inlined, so each use has a closure of its own.
func auditing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		work()
		next.ServeHTTP(w, r)
	})
}

// aside passes a request on to another goroutine, as a program's own timeout does.
func aside(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		done := make(chan bool)
		go func() {
			next.ServeHTTP(w, r)
			close(done)
		}()
		<-done
		logger.Print("after")
	})
}

func adapt(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			logger.Print(err)
		}
	}
}

type failing func(http.ResponseWriter, *http.Request) error

func (handle failing) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		logger.Print(err)
	}
}

type shop struct{}

func (*shop) cart(http.ResponseWriter, *http.Request)      { work() }
func (*shop) ServeHTTP(http.ResponseWriter, *http.Request) { work() }

func muxClosure() http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { work() }
}

func muxHelped(http.ResponseWriter, *http.Request) {
	var helpers sync.WaitGroup
	helpers.Go(work)
	helpers.Go(work)
	helpers.Wait()
}

func fail() error {
	work()
	return errors.ErrUnsupported
}

func quick(http.ResponseWriter, *http.Request)             {}
func muxFunction(http.ResponseWriter, *http.Request)       { work() }
func muxAnyMethod(http.ResponseWriter, *http.Request)      { work() }
func muxNested(http.ResponseWriter, *http.Request)         { work() }
func muxTimed(http.ResponseWriter, *http.Request)          { work() }
func muxAllTimed(http.ResponseWriter, *http.Request)       { work() }
func muxAudited(http.ResponseWriter, *http.Request)        { work() }
func muxAside(http.ResponseWriter, *http.Request)          { work() }
func muxAdaptedA(http.ResponseWriter, *http.Request) error { return fail() }
func muxAdaptedB(http.ResponseWriter, *http.Request) error { return fail() }
func muxFailingA(http.ResponseWriter, *http.Request) error { return fail() }
func muxFailingB(http.ResponseWriter, *http.Request) error { return fail() }
