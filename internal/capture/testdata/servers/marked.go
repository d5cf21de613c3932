package main

import (
	"net/http"
	"runtime/trace"

	"github.com/go-chi/chi/v5"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/goscope/goscope/otelbridge"
	"github.com/goscope/goscope/record/recordhttp"
)

func playMarked() {
	own := http.NewServeMux()
	own.Handle("GET /own/middleware", marking(http.HandlerFunc(markedOutside)))
	own.HandleFunc("GET /own/handler", marksItself)
	own.HandleFunc("GET /own/part", marksPart)
	serve(logging(own)).ask("GET /own/middleware", "GET /own/handler", "GET /own/part")

	mux := http.NewServeMux()
	mux.HandleFunc("GET /recorded/mux/{id}", recordedMux)
	serve(recordhttp.Middleware(nil, 0, mux)).ask("GET /recorded/mux/madeup")

	router := chi.NewRouter()
	router.Get("/recorded/a/{id}", recordedA)
	router.Get("/recorded/b/{id}", recordedB)
	serve(recordhttp.Middleware(nil, 0, router)).ask("GET /recorded/a/madeup", "GET /recorded/b/madeup")

	for _, sampler := range []sdktrace.Sampler{sdktrace.AlwaysSample(), sdktrace.NeverSample()} {
		mux := http.NewServeMux()
		mux.HandleFunc("GET /bridged/a/{id}", bridgedA)
		mux.HandleFunc("GET /bridged/b/{id}", bridgedB)
		provider := otelbridge.Wrap(sdktrace.NewTracerProvider(sdktrace.WithSampler(sampler)))
		serve(otelhttp.NewHandler(mux, "shop", otelhttp.WithTracerProvider(provider))).
			ask("GET /bridged/a/madeup", "GET /bridged/b/madeup")
	}
}

func marking(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, task := trace.NewTask(r.Context(), "by a middleware")
		defer task.End()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func marksItself(_ http.ResponseWriter, r *http.Request) {
	_, task := trace.NewTask(r.Context(), "by the handler")
	defer task.End()
	work()
}

func marksPart(_ http.ResponseWriter, r *http.Request) {
	_, task := trace.NewTask(r.Context(), "a part")
	work()
	task.End()
	work()
}

func markedOutside(http.ResponseWriter, *http.Request) { work() }
func recordedMux(http.ResponseWriter, *http.Request)   { work() }
func recordedA(http.ResponseWriter, *http.Request)     { work() }
func recordedB(http.ResponseWriter, *http.Request)     { work() }
func bridgedA(http.ResponseWriter, *http.Request)      { work() }
func bridgedB(http.ResponseWriter, *http.Request)      { work() }
