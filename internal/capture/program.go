package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/format/recording"
)

const (
	pollInterval = 10 * time.Millisecond
	// flushGrace is how long the recorder has to close the trace when -duration is up.
	flushGrace = 10 * time.Second
)

// program is an executable with the recorder in it.
type program struct {
	plan
	Streams
	executable string
	// orderBase is the executable, or for a deployed one a path that stands for it.
	orderBase string
	args      []string
	workDir   string
	service   string
	dir       string  // of its recording
	stream    *stream // nil if there are no profiles
	perf      perfRun
	progress  *progress.Line
}

// outcome is how recording one program went.
type outcome struct {
	Exit     recording.Exit
	HasData  bool
	Warnings []string // in the manifest
	Trouble  string   // why the manifest was not written
}

func (o outcome) status() int {
	if o.Exit.Reason == recording.ExitDuration {
		return 0
	}
	return o.Exit.Status
}

func (p *program) tracePath() string { return filepath.Join(p.dir, recording.TraceFile) }

// record runs the program to its end. An error means that it never started.
func (p *program) record(signals *relay) (outcome, error) {
	argv := slices.Concat(p.Exec, []string{p.executable}, p.args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.workDir, p.Stdin, p.Stdout, p.Stderr
	if p.orderBase != p.executable {
		cmd.Env = append(cmd.Environ(), inject.OrderVariable+"="+p.orderBase)
	}

	manifest := p.openingManifest()
	if err := p.start(cmd, manifest, signals); err != nil {
		_ = p.stream.drain() // nothing was sent
		if !errors.Is(err, fs.ErrExist) {
			recording.Discard(p.dir)
		}
		return outcome{}, err
	}

	exited, cutShort := make(chan struct{}), make(chan bool)
	go func() { cutShort <- p.enforceDuration(cmd.Process, exited) }()
	err := signals.wait(cmd, func(sig os.Signal, toGroup bool) {
		if !toGroup || !inOurGroup(cmd.Process.Pid) {
			sendSignal(cmd.Process, sig)
		}
	})
	close(exited)
	timeWasUp := <-cutShort
	if cmd.ProcessState == nil {
		return outcome{}, err
	}
	return p.complete(manifest, cmd.ProcessState, timeWasUp), nil
}

func (p *program) start(cmd *exec.Cmd, manifest *recording.Manifest, signals *relay) error {
	// Exclusively, in case two commands were given the same folder at once.
	trace, err := os.OpenFile(p.tracePath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, recording.FileMode)
	if err != nil {
		return err
	}
	if err := errors.Join(trace.Close(), p.placeOrder(manifest)); err != nil {
		return err
	}
	if err := recording.WriteManifest(p.dir, manifest); err != nil {
		return err
	}
	err = p.launch(cmd, manifest, signals)
	if errors.Is(err, syscall.ENOEXEC) {
		return fmt.Errorf("%s was built for another system\nBuild it with GOOS and GOARCH unset", p.service)
	}
	return err
}

// placeOrder asks the recorder for as much of what was chosen as it can give, and notes that in the manifest.
func (p *program) placeOrder(m *recording.Manifest) error {
	order := p.order(p.Limits, p.Method)
	if p.Method == inject.MainOnly {
		order.Rates.CPUHz = 0
	}
	if order.Trace {
		order.TracePath, m.Files = p.tracePath(), traceEntries(m.Start)
	}
	order.Calls, order.KeepCallsFrom = len(p.Probes.Packages) > 0, p.KeepCallsFrom
	order.Stream = p.Method != inject.None && (order.Stream || order.Calls)
	if order.Stream {
		var err error
		p.stream, err = openStream(inject.StreamFile(p.orderBase), p.dir, p.progress)
		if err != nil {
			return err
		}
		if p.stream.isOnDisk && order.Holders != (inject.Holders{}) {
			order.Holders = inject.Holders{}
			m.Warnings = append(m.Warnings, "there are no holders, since GOTMPDIR or TMPDIR cannot hold a named pipe")
		}
	}
	m.Rates = order.Rates
	return order.Place(p.orderBase)
}

func traceEntries(start time.Time) []recording.FileEntry {
	return []recording.FileEntry{
		{Name: recording.TraceFile, Kind: recording.KindTrace, Aggregation: recording.Delta, Start: start},
	}
}

// enforceDuration ends the process when its time is up, and reports whether it had to.
func (p *program) enforceDuration(process *os.Process, exited <-chan struct{}) bool {
	survives := func(d time.Duration) bool {
		select {
		case <-exited:
			return false
		case <-time.After(d):
			return true
		}
	}
	if p.Duration == 0 || !survives(p.Duration) {
		return false
	}
	// The recorder keeps the time itself, so the trace is whole however the program takes this.
	for deadline := time.Now().Add(flushGrace); p.Method != inject.None && time.Now().Before(deadline); {
		progress, err := inject.ReadProgress(p.orderBase)
		neverStarted := progress.Start.IsZero() && p.stream == nil
		if err != nil || progress.Finished || progress.Cause == inject.CauseExec || neverStarted {
			break
		}
		if progress.Paused {
			deadline = time.Now().Add(flushGrace)
		}
		if !survives(pollInterval) {
			return false
		}
	}
	if process.Signal(syscall.SIGTERM) != nil || survives(ExitGrace) {
		sendSignal(process, os.Kill)
	}
	return true
}
