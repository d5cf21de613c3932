package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
)

const largestUpload = 256 << 10

// ingest takes the vehicles' reports.
type ingest struct {
	store *store

	mu      sync.Mutex
	uploads map[int64][][]byte
}

func (in *ingest) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readUpload(r.Body)
	if err != nil || !json.Valid(body) {
		http.Error(w, "the report is not JSON", http.StatusBadRequest)
		return
	}
	if vehicle := pathID(r); in.isNew(vehicle, body) {
		if _, err := in.store.do(r.Context(), "SET", positionKey(vehicle), body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}

func readUpload(body io.Reader) ([]byte, error) {
	size := 0
	if *problem == "kept-buffers" {
		size = largestUpload
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	_, err := buffer.ReadFrom(io.LimitReader(body, largestUpload))
	return buffer.Bytes(), err
}

// isNew remembers each vehicle's last reports, since one with poor reception sends them again.
func (in *ingest) isNew(vehicle int64, body []byte) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	recent := in.uploads[vehicle]
	if slices.ContainsFunc(recent, func(old []byte) bool { return bytes.Equal(old, body) }) {
		return false
	}
	recent = recent[max(0, len(recent)-7):]
	recent = append(recent, body)
	in.uploads[vehicle] = recent
	return true
}
