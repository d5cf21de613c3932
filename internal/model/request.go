package model

import "github.com/goscope/goscope/internal/analysis/request"

// Request is the report on one request of a distributed trace.
type Request struct {
	Schema int `json:"schema"`
	// Warnings say what is missing from the recordings, or does not fit between them.
	Warnings []string `json:"warnings"`
	// Request is never nil: a request that is not found has no report.
	Request *request.Request `json:"request"`
}
