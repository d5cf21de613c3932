package cli

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/report"
)

// terminalOf returns the zero Terminal if w is not one.
func terminalOf(w io.Writer) report.Terminal {
	file, ok := w.(*os.File)
	if !ok {
		return report.Terminal{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return report.Terminal{}
	}
	return report.Terminal{Width: width, Bold: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// readProgress shows on a terminal how much of a file of some size, or of -1
// for an unknown one, has been read. Quick work shows nothing.
func (a *app) readProgress(size int64) (update func(offset int64), done func()) {
	if terminalOf(a.stderr).Width == 0 {
		return nil, func() {}
	}
	showFrom := time.Now().Add(300 * time.Millisecond)
	var bar *progressbar.ProgressBar
	update = func(offset int64) {
		if time.Now().Before(showFrom) {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions64(size, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("reading the trace"),
				progressbar.OptionSetWidth(20), progressbar.OptionShowBytes(size < 0), progressbar.OptionSetPredictTime(false),
				progressbar.OptionSetElapsedTime(false), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		_ = bar.Set64(offset) // progress that cannot be shown is no reason to stop
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

// shellWord writes a path so that it can be pasted into a command line. No path stays none.
func shellWord(path string) string {
	if path == "" {
		return ""
	}
	if strings.HasPrefix(path, "-") && path != recording.Stdin {
		path = "./" + path
	}
	return plaintext.ShellWord(path)
}
