//go:build linux || darwin

package capture_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestRecordingsArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for _, args := range [][]string{
		{"run", "-calls", "main", "-period", "100ms", ".", "busy"},
		{"test", "./passing/..."},
	} {
		dir := filepath.Join(t.TempDir(), "a\x1b[2Jb")
		run := setting{}.startExactly(t, append([]string{args[0], "-o", dir}, args[1:]...)...).wait(0)
		equal(t, "an escape is printed", strings.Contains(run.stderr, "\x1b"), false)
		check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				equal(t, "what others may do with "+path, info.Mode().Perm()&0o077, 0)
			}
			return err
		}))
	}
}

func TestRunsWhereGoRunDoes(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"job@2/go.mod":      "module app\ngo 1.24\n",
		"job@2/sub@3/a.go":  "package main\nfunc main() {}\n",
		"job@2/main.go":     "package main\nfunc main() {}\n",
		"job@2/_tmp/.empty": "",
	})
	job := filepath.Join(dir, "job@2")
	settings := writeTree(t, map[string]string{"env": "GOTMPDIR=" + filepath.Join(job, "_tmp") + "\n"})
	written := []string{"GOENV=" + filepath.Join(settings, "env"), "GOTMPDIR=", "TMPDIR=" + filepath.Join(dir, "none")}
	for name, tc := range map[string]struct {
		setting
		args []string
	}{
		"go env -w":         {setting{dir: job, env: written}, []string{"."}},
		"relative GOTMPDIR": {setting{dir: dir, env: []string{"GOTMPDIR=_tmp"}}, []string{"-C", "job@2", "."}},
		"@ in a folder":     {setting{dir: job}, []string{"-calls", "main", job}},
		"@ before a file":   {setting{dir: job}, []string{"-calls", "main", "sub@3/a.go"}},
	} {
		t.Run(name, func(t *testing.T) { tc.start(t, "run", tc.args...).wait(0).whole() })
	}
}
