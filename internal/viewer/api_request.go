package viewer

import (
	"context"
	"errors"
	"net/url"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// requestSteps is about as many as the page has room to draw.
const requestSteps = 500

// RequestAnswer is a request, or why there is none.
// A mistyped id is no fault of the page's, so it is not an HTTP error.
type RequestAnswer struct {
	*model.Request
	Missing string `json:"missing,omitempty"`
}

// findRequest looks in all the recordings.
func (s *Server) findRequest(ctx context.Context, id request.ID) (*model.Request, error) {
	return cached(ctx, s.answers, id, func() (*model.Request, error) {
		var recordings []*session.Recording
		for _, one := range s.subjects {
			recordings = append(recordings, one.Recording)
		}
		return session.Request(ctx, recordings, id, requestSteps)
	})
}

// RequestFragment returns what to add to the page's address to open it at a request.
func (s *Server) RequestFragment(ctx context.Context, id request.ID) (string, error) {
	found, err := s.findRequest(ctx, id)
	if err != nil {
		return "", err
	}
	first := s.subjects[found.Request.Recordings[0].Index]
	return "#/request?" + url.Values{"rec": {first.key}, "trace": {id.String()}}.Encode(), nil
}

func (s *Server) request(ctx context.Context, _ *subject, q *query) (*RequestAnswer, error) {
	q.need("trace")
	if q.err != nil {
		return nil, q.err
	}
	id, err := request.ParseID(q.Get("trace"))
	if err != nil {
		return &RequestAnswer{Missing: err.Error()}, nil
	}
	found, err := s.findRequest(ctx, id)
	if missing, ok := errors.AsType[*request.NotFoundError](err); ok {
		return &RequestAnswer{Missing: missing.Error()}, nil
	}
	return &RequestAnswer{Request: found}, err
}
