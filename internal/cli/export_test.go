package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func succeed(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	status, stdout, stderr := goscope(t, nil, args...)
	if status != 0 {
		t.Fatalf("goscope %s: status %d\n%s", args, status, stderr)
	}
	return stdout, stderr
}

func writeIn(t *testing.T, dir, name string, content []byte) {
	t.Helper()
	mustSucceed(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
}
