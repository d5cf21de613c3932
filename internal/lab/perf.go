package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// Perf measures a pair under Linux perf.
func (l *Lab) Perf(ctx context.Context, c overhead.Comparison, load time.Duration) (*overhead.Perf, error) {
	if _, err := exec.LookPath("perf"); err != nil {
		return nil, errors.New("there is no perf: install Linux perf (linux-perf in Debian), or leave out -perf")
	}
	if err := l.Prepare(ctx, c); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(l.dir, "perf")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := func(side int) string { return filepath.Join(dir, strconv.Itoa(side)) }

	recording, cancel := context.WithCancel(ctx)
	defer cancel()
	record := func(ctx context.Context, side, pid int) (func() error, error) {
		return perfRecord(ctx, pid, file(side))
	}
	r, err := l.measure(recording, c, l.configs(c, load), record)
	if err != nil {
		return nil, err
	}
	var times [2]map[string]time.Duration
	for side := range times {
		out, err := run(ctx, exec.Command("perf", "script", "-i", file(side), "-F", "period,ip,sym"))
		if err != nil {
			return nil, fmt.Errorf("perf script: %w", err)
		}
		times[side] = timeByFunction(out)
	}
	return &overhead.Perf{
		Baseline: times[baseline], Treated: times[treated], BaselineOps: r[baseline].Ops, TreatedOps: r[treated].Ops,
	}, nil
}

// perfRecord returns once perf is sampling a process. The recording lasts until end is called or ctx is done.
func perfRecord(ctx context.Context, pid int, file string) (end func() error, err error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirCommands.Close(), commands.Close())
	}
	// cpu-clock works in virtual machines too, and counts nanoseconds.
	// The odd rate keeps out of step with the profiler's.
	cmd := exec.Command("perf", "record", "--event=cpu-clock", "--freq=1999", "--delay=-1", "--control=fd:3,4",
		"--no-buildid", "--no-buildid-cache", "--no-bpf-event", "--output="+file, "--pid="+strconv.Itoa(pid))
	cmd.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	exited := make(chan error, 1)
	go func() {
		_, err := run(ctx, cmd)
		for _, pipe := range []*os.File{theirCommands, commands, answers, theirAnswers} {
			_ = pipe.Close()
		}
		exited <- err
	}()
	failed := func(err error) error {
		return fmt.Errorf("perf record: %w\nit needs perf 5.12 or later, and kernel.perf_event_paranoid at 2 or less",
			err)
	}
	// If perf has exited, the pipes fail and its own error says why.
	_, _ = commands.WriteString("enable\n")
	if _, err := answers.Read(make([]byte, 16)); err != nil {
		return nil, failed(errors.Join(<-exited, ctx.Err()))
	}
	return func() error {
		_, _ = commands.WriteString("stop\n")
		if err := <-exited; err != nil {
			return failed(err)
		}
		return nil
	}, nil
}

// timeByFunction adds up lines of a period, an address and a function.
func timeByFunction(script []byte) map[string]time.Duration {
	times := map[string]time.Duration{}
	for line := range bytes.Lines(script) {
		if fields := strings.Fields(string(line)); len(fields) > 2 {
			period, _ := strconv.ParseInt(fields[0], 10, 64) // any other line adds nothing
			times[strings.Join(fields[2:], " ")] += time.Duration(period)
		}
	}
	return times
}
