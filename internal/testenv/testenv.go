// Package testenv finds the real parts that tests need. Where one is missing,
// a test is skipped on a developer's machine, and fails in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// NextGo is the release after the one that goscope is built with. The go command downloads it.
const NextGo = "go1.27.3"

// Toolchains are the values of GOTOOLCHAIN that goscope is tested with.
var Toolchains = []string{"local", NextGo}

// Missing ends a test that lacks a part.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// NeedToolchain makes sure that a Go toolchain can be had.
func NeedToolchain(t testing.TB, toolchain string) {
	t.Helper()
	cmd := exec.Command("go", "version")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain)
	if out, err := cmd.CombinedOutput(); err != nil {
		Missing(t, "no toolchain %s: %v\n%s", toolchain, err, out)
	}
}

// NeedCgo makes sure that there is a C compiler.
func NeedCgo(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil {
		Missing(t, "no C compiler: %v", err)
	}
}

// Root returns a path in the repository.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

// Corpus returns the files that match a pattern in the corpus of other
// projects' files, which may lie beside the repository and never enters it.
func Corpus(t testing.TB, pattern string) []string {
	t.Helper()
	dir := Root("..", "shared", "corpus")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("there is no corpus beside the repository")
	}
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("the corpus has no %s: %v", pattern, err)
	}
	return files
}

// ReadFile returns a file's content.
func ReadFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Tool returns the path of a program that 'make test' installs in bin/tools, or that is in PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(Root("bin", "tools", name))
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil {
		Missing(t, "no %s: %v", name, err)
	}
	return path
}
