package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"strconv"
	"time"

	"github.com/gorilla/mux"
	"golang.org/x/sync/errgroup"
)

func newRouter(s *store, maps *mapsClient) http.Handler {
	router := mux.NewRouter()
	router.Use(recoverPanic, withDeadline)
	v1 := router.PathPrefix("/v1").Subrouter()
	v1.Handle("/vehicles/{id}/position", &ingest{store: s, uploads: map[int64][][]byte{}}).Methods("POST")
	v1.Handle("/depots/{id}/vehicles", endpoint(func(r *http.Request) (any, error) {
		return s.depotPositions(r.Context(), pathID(r))
	})).Methods("GET")
	v1.Handle("/trips/{id}/arrival", endpoint(arrivals{s, maps}.estimate)).Methods("GET")
	return router
}

// endpoint is a handler that returns its answer, or an error.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := e(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // it fails only if the client has left
}

// pathID returns 0, which nothing has, for what is no number.
func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(mux.Vars(r)["id"], 10, 64)
	return id
}

func recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				log.Printf("%s: %v", r.URL.Path, cause)
				w.WriteHeader(http.StatusInternalServerError)
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func withDeadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 20*time.Second)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

type arrivals struct {
	store *store
	maps  *mapsClient
}

func (a arrivals) estimate(r *http.Request) (any, error) {
	vehicle, stop, err := a.store.trip(r.Context(), pathID(r))
	if err != nil {
		return nil, err
	}
	var answer struct {
		Position string
		Minutes  int
	}
	group, ctx := errgroup.WithContext(r.Context())
	group.Go(func() (err error) {
		answer.Position, err = a.store.position(ctx, vehicle)
		return err
	})
	group.Go(func() (err error) {
		answer.Minutes, err = a.maps.minutesTo(ctx, stop)
		return err
	})
	return &answer, group.Wait()
}
