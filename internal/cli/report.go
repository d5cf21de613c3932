package cli

import (
	"context"
	"fmt"
	"io"
)

// printReport reports on dir, a recording or a folder of recordings.
func (a *app) printReport(_ context.Context, w io.Writer, dir string) error {
	_, err := fmt.Fprintf(w, "goscope: open a trace.out under %s with 'go tool trace'\n", dir)
	return err
}
