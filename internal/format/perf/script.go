package perf

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// InstallAdvice says where perf comes from.
const InstallAdvice = "Install Linux perf (linux-perf in Debian, linux-tools-generic in Ubuntu, perf in Fedora)"

var errNoPerf = errors.New("only perf can read perf.data, and there is none in PATH\n" +
	InstallAdvice + ", or name the output of 'perf script'")

// ScriptCommand prepares 'perf script' for a perf.data file, with all that Parse can use.
func ScriptCommand(ctx context.Context, data *os.File) *exec.Cmd {
	// Without --force, perf refuses a file that another user recorded. A
	// tracepoint has only the fields that are asked for.
	cmd := exec.CommandContext(ctx, "perf", "script", "--force", "--input=/dev/fd/3", "--header", "--ns",
		"--fields=+pid,+period,+ip,+sym,+dso", "--show-lost-events")
	cmd.ExtraFiles = []*os.File{data}
	cmd.Env = append(cmd.Environ(), "DEBUGINFOD_URLS=") // or perf may download symbols
	return cmd
}

// Consume runs a ScriptCommand, and has read take its text.
func Consume(cmd *exec.Cmd, read func(text io.Reader) error) error {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	text, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return errNoPerf
	} else if err != nil {
		return err
	}
	readErr := read(text)
	_ = text.Close() // ends perf, if read gave up
	if err := cmd.Wait(); err != nil && (readErr == nil || cmd.ProcessState.Exited()) {
		return fmt.Errorf("perf script failed: %s", cmp.Or(Gist(messages.String()), err.Error()))
	}
	return readErr
}

// ParseData is Parse for a perf.data file. It keeps the samples that come before any damage.
func ParseData(ctx context.Context, file *os.File, window Window) (data *Data, err error) {
	err = Consume(ScriptCommand(ctx, file), func(text io.Reader) (err error) {
		data, err = Parse(ctx, text, window)
		return err
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return data, nil
	case errors.Is(err, errNoPerf):
		return nil, err
	case data == nil || len(data.Events) == 0:
		return nil, fmt.Errorf("%w\n"+
			"The file may be cut short, or from a newer perf; run 'perf script' where it was recorded, and name the "+
			"output", err)
	}
	data.Cut = true
	data.Warnings = append(data.Warnings, "some of perf's samples may be missing: "+err.Error())
	return data, nil
}

// Gist puts the beginning of what perf printed on one line, without its help on usage.
func Gist(messages string) string {
	const most = 300
	messages, _, _ = strings.Cut(messages, "Usage:")
	messages = strings.NewReplacer(`\___`, "", "Error:", "").Replace(messages)
	return plaintext.Cut(strings.Join(strings.Fields(plaintext.Clean(messages)), " "), most, "...")
}

// CopyWithout copies the text of a ScriptCommand, less the samples of one process.
func CopyWithout(w io.Writer, text io.Reader, pid int) error {
	out, lines, mark := bufio.NewWriter(w), newScanner(text), fmt.Appendf(nil, " %d/", pid)
	for skipping := false; lines.Scan(); {
		line := lines.Bytes()
		if len(line) > 0 && line[0] != '\t' {
			skipping = bytes.Contains(line, mark)
			if skipping {
				h, ok := parseHeader(string(line))
				skipping = ok && h.pid == pid && h.isSample()
			}
		}
		if !skipping {
			_, _ = out.Write(line) // an error stays, for the next call to return
			if err := out.WriteByte('\n'); err != nil {
				return err
			}
		}
	}
	return cmp.Or(lines.Err(), out.Flush())
}
