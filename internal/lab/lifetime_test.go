//go:build unix

package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/testenv"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}

// wantEnded accepts a zombie, which is for the system's init to collect.
func wantEnded(t *testing.T, pids ...string) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, "process "+pid+" has ended", func() bool {
			state := readText("/proc/" + pid + "/stat")
			if _, err := os.Stat("/proc/self"); err != nil {
				out, _ := exec.Command("ps", "-o", "state=", "-p", pid).Output()
				state = string(out)
			}
			return state == "" || strings.HasPrefix(state, "Z") || strings.Contains(state, ") Z ")
		})
	}
}

func wantRemoved(t *testing.T, dir string) {
	t.Helper()
	eventually(t, dir+" is removed", func() bool {
		_, err := os.Stat(dir)
		return errors.Is(err, os.ErrNotExist)
	})
}

// endlessPIDs returns a function that waits until both sides of BenchmarkEndless run, with a child each.
func endlessPIDs(t *testing.T) func() []string {
	file := filepath.Join(t.TempDir(), "pids")
	t.Setenv("SHOP_PIDS", file)
	return func() (pids []string) {
		eventually(t, "both sides run", func() bool {
			pids = strings.Fields(readText(file))
			return len(pids) == 4
		})
		return pids
	}
}

func serverPID(t *testing.T, clusterDir string) string {
	t.Helper()
	pid, _, _ := strings.Cut(string(testenv.ReadFile(t, filepath.Join(clusterDir, "data", "postmaster.pid"))), "\n")
	return pid
}

func needPostgres(t *testing.T) {
	t.Helper()
	testenv.Full(t, "PostgreSQL")
	if postgresBinaries() == "" {
		testenv.Missing(t, "PostgreSQL is not installed")
	}
}

func TestCancellingLeavesNoProcess(t *testing.T) {
	await := endlessPIDs(t)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := shared.Pair(ctx, benchmark("BenchmarkEndless"), shortLoad)
		result <- err
	}()
	pids := await()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	wantEnded(t, pids...)
}

func TestCloseRemovesEverything(t *testing.T) {
	needPostgres(t)
	l := newLab(t, Options{})
	if err := l.Prepare(t.Context(), builtIn("sql", overhead.Profilers{})); err != nil {
		t.Fatal(err)
	}
	server := serverPID(t, l.cluster.dir)
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{l.dir, l.cluster.dir} {
		if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s is still there: %v", dir, err)
		}
	}
	wantEnded(t, server)
}

func TestBeingKilledLeavesNothing(t *testing.T) {
	needPostgres(t)
	const variable = "GOSCOPE_TEST_FOLDERS"
	if file := os.Getenv(variable); file != "" {
		playGoscope(t, file)
		return
	}
	await, file := endlessPIDs(t), filepath.Join(t.TempDir(), "folders")
	goscope := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	goscope.Env, goscope.Stdout = append(os.Environ(), variable+"="+file), os.Stdout
	if err := goscope.Start(); err != nil {
		t.Fatal(err)
	}
	kill := func() { _, _ = goscope.Process.Kill(), goscope.Wait() }
	defer kill()
	pids := await()
	labDir, clusterDir, _ := strings.Cut(readText(file), "\n")
	server := serverPID(t, clusterDir)
	kill()
	wantEnded(t, append(pids, server)...)
	wantRemoved(t, labDir)
	wantRemoved(t, clusterDir)
}

// playGoscope starts a cluster, writes its folders to a file, and measures for ever.
func playGoscope(t *testing.T, file string) {
	if err := shared.Prepare(t.Context(), builtIn("sql", overhead.Profilers{})); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, fmt.Append(nil, shared.dir, "\n", shared.cluster.dir), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := shared.Pair(t.Context(), benchmark("BenchmarkEndless"), shortLoad)
	t.Fatalf("the endless benchmark ended: %v", err)
}

// readText returns "" for a file that this system does not have.
func readText(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}
