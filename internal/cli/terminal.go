package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/render"
)

// terminalOf returns the zero Terminal if w is not one.
func terminalOf(w io.Writer) render.Terminal {
	file, ok := w.(*os.File)
	if !ok {
		return render.Terminal{}
	}
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return render.Terminal{}
	}
	bold := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return render.Terminal{Width: width, Height: height, Bold: bold}
}

// progressOn shows nothing unless w is a terminal.
func progressOn(w io.Writer) *progress.Line {
	if terminalOf(w).Width == 0 {
		w = io.Discard
	}
	return progress.On(w)
}
