//go:build linux || darwin

package record

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const smallCap = 256 << 10

func exists(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

// recordPastTheCap runs a continuous recorder until it has removed its own first recording.
func recordPastTheCap(t *testing.T, root string) {
	t.Helper()
	r := StartContinuous(Options{Dir: root, Service: "shop", Period: 100 * time.Millisecond, MaxBytes: smallCap})
	await(t, "a recording", func() bool { return r.Dir() != "" })
	first := r.Dir()
	await(t, "the removal of "+first, func() bool { return !exists(first) })
	stop(t, r)
}

func TestContinuousRemovesOnlyItsOwn(t *testing.T) {
	const ours, elsewhere = `{"producer":"record","service":"shop"`, `,"host":"another host"`
	root := t.TempDir()
	recordings := []struct {
		name, manifest string
		age            time.Duration
		stays          bool
	}{
		{"20200101-000000.000-other", `{"producer":"record","service":"other"`, 0, true},
		{"20200101-000000.000-run", `{"producer":"run","service":"shop"`, 0, true},
		{"kept-by-hand", ours, 0, true},
		{"20200101-000000.000-crashed", ours, 0, false},
		{"20200101-000000.000-under-way-elsewhere", ours + elsewhere, 0, true},
		{"20200101-000000.000-crashed-elsewhere", ours + elsewhere, 2 * time.Hour, false},
		{"20200101-000000.000-closed-elsewhere", ours + elsewhere + `,"end":"2020-01-01T00:01:00Z"`, 0, false},
	}
	for _, r := range recordings {
		file, written := filepath.Join(root, r.name, manifestFile), time.Now().Add(-r.age)
		err := errors.Join(
			os.Mkdir(filepath.Dir(file), 0o700),
			os.WriteFile(file, []byte(r.manifest+"}"), 0o600),
			os.Chtimes(file, written, written))
		if err != nil {
			t.Fatal(err)
		}
	}
	recordPastTheCap(t, root)
	if size, _ := usageOf(root); size > smallCap {
		t.Errorf("the recordings take %d bytes", size)
	}
	for _, r := range recordings {
		if exists(filepath.Join(root, r.name)) != r.stays {
			t.Errorf("%s stayed: %v", r.name, !r.stays)
		}
	}
}

func TestRoutineRecordingsDisplaceNoOtherKind(t *testing.T) {
	opts := Options{Dir: t.TempDir(), Service: "shop"}
	single := Start(opts)
	stop(t, single)
	flight := StartFlight(FlightOptions{Options: opts})
	flight.Trigger("")
	stop(t, flight.Recorder)
	recordPastTheCap(t, opts.Dir)
	if !exists(single.Dir()) || !exists(flight.Dir()) {
		t.Errorf("Start's recording is left: %v; the incident: %v", exists(single.Dir()), exists(flight.Dir()))
	}
}

func TestFlightRemovesOnlyItsOldestIncidents(t *testing.T) {
	opts := Options{Dir: t.TempDir(), Service: "shop", Profilers: Metrics, MaxBytes: smallCap}
	routine := StartContinuous(opts)
	stop(t, routine)
	flight := StartFlight(FlightOptions{Options: opts, MinInterval: time.Nanosecond})
	defer stop(t, flight.Recorder)
	save := func() string {
		dir, err := flight.Save(t.Context(), "slow")
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	first := save()
	await(t, "the removal of the first incident", func() bool { save(); return !exists(first) })
	if !exists(routine.Dir()) {
		t.Error("the continuous recorder's recording is gone")
	}
}

func TestAnotherProcessKeepsItsRecordingWhileItLives(t *testing.T) {
	const rootVariable = "RECORD_TEST_ROOT"
	if root := os.Getenv(rootVariable); root != "" {
		r := StartContinuous(Options{Dir: root, Service: "shop", Period: time.Hour})
		await(t, "a recording", func() bool { return r.Dir() != "" })
		fmt.Println(r.Dir())
		_, _ = io.Copy(io.Discard, os.Stdin) // until the parent is gone
		return
	}
	root := t.TempDir()
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), rootVariable+"="+root)
	_, inErr := other.StdinPipe()
	out, outErr := other.StdoutPipe()
	if err := errors.Join(inErr, outErr, other.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	theirs := strings.TrimSpace(line)
	recordPastTheCap(t, root)
	if !exists(theirs) {
		t.Fatalf("%q was removed in the making", theirs)
	}
	_ = other.Process.Kill()
	_ = other.Wait() // it was killed
	recordPastTheCap(t, root)
	if exists(theirs) {
		t.Error("what a killed process left is never removed")
	}
}

func TestRecordingsArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	r := Start(Options{Dir: t.TempDir()})
	stop(t, r)
	err := filepath.Walk(r.Dir(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
