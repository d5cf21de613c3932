package progress

import (
	"errors"
	"strings"
	"testing"
)

// screen tells when something is first written to it.
type screen struct {
	text  strings.Builder
	shown chan struct{}
}

func (s *screen) Write(text []byte) (int, error) {
	if s.text.Len() == 0 && len(text) > 0 {
		close(s.shown)
	}
	return s.text.Write(text)
}

func TestLongWorkShowsAndIsErased(t *testing.T) {
	s, failure := &screen{shown: make(chan struct{})}, errors.New("failed")
	err := On(s).While("compiling", func() error {
		<-s.shown
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the work's error", err)
	}
	text := s.text.String()
	if !strings.Contains(text, "compiling") || !strings.HasSuffix(text, " \r") {
		t.Errorf("want the description, and then a blank line: %q", text)
	}
}
