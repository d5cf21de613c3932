package perfrecord

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/goscope/goscope/internal/format/perf"
)

// recorder has perf watch one idle thread of goscope's. A program that is forked
// from that thread inherits the events, so it is sampled from its first
// instruction, and starts exactly as it would without perf. The Go runtime makes
// no threads from a locked one, so nothing else inherits them.
type recorder struct {
	perf     *exec.Cmd
	events   string
	commands *os.File
	// messages is a file, because a pipe would kill perf before it has completed perf.data if goscope were killed.
	messages *os.File
	onThread chan func()
}

// Start returns once perf is recording into a file of at most maxBytes.
func Start(opts Options, file string, maxBytes int64) (Recorder, error) {
	if _, err := exec.LookPath("perf"); err != nil {
		return nil, errors.New("-perf needs perf, and there is none in PATH\n" + perf.InstallAdvice)
	}
	fd, err := unix.MemfdCreate("perf-messages", unix.MFD_CLOEXEC) // which needs no usable TMPDIR
	if err != nil {
		return nil, err
	}
	messages := os.NewFile(uintptr(fd), "perf's messages")
	r, tid := &recorder{events: opts.Events, messages: messages, onThread: make(chan func())}, make(chan int)
	go r.serve(tid)
	r.perf = exec.Command("perf", "record",
		"--event="+opts.Events, "--freq="+strconv.Itoa(opts.Hz), "--strict-freq", "--call-graph=fp",
		"--clockid=monotonic", "--tid="+strconv.Itoa(<-tid), "--inherit", "--delay=-1", "--control=fd:3,4",
		"--no-buildid", "--no-buildid-cache", "--no-bpf-event", fmt.Sprintf("--max-size=%dB", maxBytes),
		"--output="+file)
	r.perf.Stderr = messages
	Shield(r.perf)
	if err := r.enable(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// Shield keeps a command from the signals that a terminal sends to the program.
func Shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// serve leaves its thread locked, so that the thread ends with it.
func (r *recorder) serve(tid chan<- int) {
	runtime.LockOSThread()
	if syscall.Gettid() == os.Getpid() { // the main thread would never end
		done := make(chan struct{})
		go func() { r.serve(tid); close(done) }()
		<-done
		runtime.UnlockOSThread()
		return
	}
	tid <- syscall.Gettid()
	for job := range r.onThread {
		job()
	}
}

func (r *recorder) enable() error {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	r.commands = commands
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return errors.Join(err, theirCommands.Close())
	}
	// perf 6.1 abandons its file when the pipe of commands hangs up. With both ends,
	// it outlives a goscope that is killed, and completes the file when the program ends.
	r.perf.ExtraFiles = []*os.File{theirCommands, theirAnswers, commands}
	if err := errors.Join(r.perf.Start(), theirCommands.Close(), theirAnswers.Close()); err != nil {
		return errors.Join(err, answers.Close())
	}
	// If perf has given up, the pipes fail and its own words say why.
	_, _ = commands.WriteString("enable\n")
	_, err = answers.Read(make([]byte, 16))
	go func() {
		_, _ = io.Copy(io.Discard, answers) // perf also answers "stop"
		_ = answers.Close()
	}()
	if err != nil {
		return r.failure(r.perf.Wait())
	}
	return nil
}

func (r *recorder) said() string {
	text, _ := io.ReadAll(io.NewSectionReader(r.messages, 0, 64<<10)) // without it, the exit status serves
	return string(text)
}

func (r *recorder) failure(exit error) error {
	said := r.said()
	gist := cmp.Or(perf.Gist(said), fmt.Sprint(exit))
	switch {
	case strings.Contains(said, "perf_event_paranoid"), strings.Contains(said, "No permission to enable"):
		level, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid") // a sandbox may hide it
		return fmt.Errorf("%w (kernel.perf_event_paranoid is %s)\n"+
			"Run 'sudo sysctl kernel.perf_event_paranoid=1', or run as root; a container needs CAP_PERFMON",
			ErrRefused, cmp.Or(strings.TrimSpace(string(level)), "unknown"))
	case strings.Contains(said, "Function not implemented"), strings.Contains(said, "No CONFIG_PERF_EVENTS"):
		return fmt.Errorf("%w: it has no perf events\nLeave out -perf", ErrRefused)
	case strings.Contains(said, "clockid feature not supported"): // perf blames its newest option for any refusal
		return fmt.Errorf("this machine cannot sample %s\nChoose other events from 'perf list'", r.events)
	case strings.Contains(said, "event syntax error"):
		gist, _, _ = strings.Cut(gist, " Run 'perf list'")
		return fmt.Errorf("perf does not take the events %q: %s\n"+
			"Choose from 'perf list'; tracepoints need root", r.events, gist)
	case strings.Contains(said, "unknown option"):
		return fmt.Errorf("perf record failed: %s\n-perf needs perf 5.12 or later", gist)
	}
	return fmt.Errorf("perf record failed: %s", gist)
}

func (r *recorder) Launch(cmd *exec.Cmd) error {
	started := make(chan error)
	r.onThread <- func() { started <- cmd.Start() }
	return <-started
}

func (r *recorder) Stop() error {
	defer r.close()
	_, _ = r.commands.WriteString("stop\n") // it may have ended by itself
	if err := r.perf.Wait(); err != nil {
		return r.failure(err)
	}
	if strings.Contains(r.said(), "size limit reached") {
		return ErrFull
	}
	return nil
}

func (r *recorder) close() {
	close(r.onThread)
	_, _ = r.commands.Close(), r.messages.Close()
}
