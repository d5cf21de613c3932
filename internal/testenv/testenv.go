// Package testenv puts tests in two tiers, and finds the real parts that they need.
//
// The quick tier is a plain 'go test', and needs only Go and a C compiler.
// The full tier, which 'make test-all' runs, adds the tests that call [Full].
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

// full reads the variable anew in each test, since go test's cache notes only what is read while tests run.
func full() bool { return os.Getenv("GOSCOPE_TEST_ALL") != "" }

// Full leaves a test to the full tier. The reason is "slow", or the part that it needs.
func Full(t testing.TB, reason string) {
	t.Helper()
	if !full() {
		t.Skipf("left to 'make test-all': %s", reason)
	}
}

// Missing ends a test that lacks a part. In the full tier, that is a failure.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if full() {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Refused ends a test of something that the kernel does not allow this user, such as uprobes.
// Nothing can be installed for that, so it is a failure only in CI's full tier.
func Refused(t testing.TB, why any) {
	t.Helper()
	if full() && os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Toolchains returns the values of GOTOOLCHAIN that this tier tests with.
func Toolchains() []string {
	if full() {
		return []string{"local", NextGo}
	}
	return []string{"local"}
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

// Tool returns the path of a program in bin/tools or in PATH, and leaves the test to the full tier.
func Tool(t testing.TB, name string) string {
	t.Helper()
	Full(t, name)
	path, err := exec.LookPath(Root("bin", "tools", name))
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil {
		Missing(t, "no %s: %v", name, err)
	}
	return path
}
