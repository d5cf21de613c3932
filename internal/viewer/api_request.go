package viewer

import (
	"context"
	"errors"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/report"
)

// requestSteps is about as many as the page has room to draw.
const requestSteps = 500

// requestAnswer is a request, or why there is none. A mistyped id is no fault of the page's, so it is not an HTTP error.
type requestAnswer struct {
	*report.Request
	Missing string `json:"missing,omitempty"`
}

// Request looks for a request in all the recordings, and keeps it for the page.
func (s *Server) Request(ctx context.Context, id request.ID) (*request.Request, error) {
	return cached(ctx, s.answers, id, func() (*request.Request, error) {
		var recordings []*recording.Recording
		for _, one := range s.subjects {
			recordings = append(recordings, one.Recording)
		}
		return request.Find(ctx, recordings, id, request.Options{Steps: requestSteps})
	})
}

func (s *Server) request(ctx context.Context, _ *subject, q *query) (any, error) {
	q.need("trace")
	if q.err != nil {
		return nil, q.err
	}
	id, err := request.ParseID(q.Get("trace"))
	if err != nil {
		return requestAnswer{Missing: err.Error()}, nil
	}
	found, err := s.Request(ctx, id)
	if missing, ok := errors.AsType[*request.NotFoundError](err); ok {
		return requestAnswer{Missing: missing.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	return requestAnswer{Request: report.OfRequest(found)}, nil
}
