package tracetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

// Workload is the program in testdata/workload, built with some toolchain.
type Workload struct{ binary string }

// BuildWorkload builds it with a value of GOTOOLCHAIN.
func BuildWorkload(t testing.TB, toolchain string) Workload {
	t.Helper()
	testenv.NeedCgo(t)
	w := Workload{filepath.Join(t.TempDir(), "workload")}
	cmd := exec.Command("go", "build", "-o", w.binary, ".")
	cmd.Dir = testenv.Root("internal", "format", "trace", "tracetest", "testdata", "workload")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain, "CGO_ENABLED=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building the workload: %v\n%s", err, out)
	}
	return w
}

// Trace runs one of the workload's scenes, with short generations, and returns its trace.
func (w Workload) Trace(t testing.TB, scene string, godebug string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "trace.out")
	cmd := exec.Command(w.binary, scene, out)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=4", "GODEBUG=traceadvanceperiod=50000000,"+godebug)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("running scene %s: %v\n%s", scene, err, out)
	}
	return testenv.ReadFile(t, out)
}
