//go:build linux || darwin

package cli

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// inShop moves to a new folder with a trace in it.
func inShop(t *testing.T) {
	t.Chdir(t.TempDir())
	writeIn(t, ".", "shop.trace", shop())
}

var fileCommands = []string{
	"report -html out shop.trace",
	"profile -type wall -o out shop.trace",
	"diff -type wall -o out shop.trace shop.trace",
	"export -format zip -o out shop.trace",
	"export -format perfetto -o out shop.trace",
	"export -format otlp -o out shop.trace",
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	// The limit holds for a whole process, and would break the log that go test has this one write.
	if os.Getenv("GOSCOPE_TEST_CHILD") == "" {
		t.Setenv("GOSCOPE_TEST_CHILD", "1")
		if out, err := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	inShop(t)
	writeIn(t, ".", "out", []byte("old"))
	var usual syscall.Rlimit
	mustSucceed(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, line := range fileCommands {
		mustSucceed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20, Max: usual.Max}))
		var stderr strings.Builder
		status := Main(t.Context(), strings.Fields("goscope "+line), nil, io.Discard, &stderr)
		mustSucceed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		kept, files := string(must(os.ReadFile("out"))), len(must(os.ReadDir(".")))
		if status != 1 || !strings.Contains(stderr.String(), "out cannot be written") || kept != "old" || files != 2 {
			t.Errorf("%s: status %d, %d files, and out holds %q\n%s", line, status, files, kept, &stderr)
		}
	}
}

func TestRedirectedInputIsNotOverwritten(t *testing.T) {
	inShop(t)
	succeed(t, "profile", "-type", "wall", "-o", "wall.pprof", "shop.trace")
	stdin := must(os.Open("wall.pprof"))
	defer stdin.Close()
	var stderr strings.Builder
	Main(t.Context(), strings.Fields("goscope profile -folded -o wall.pprof -"), stdin, io.Discard, &stderr)
	if !strings.Contains(stderr.String(), "is part of the input") {
		t.Errorf("got %q", &stderr)
	}
}

func eachMode(t *testing.T, root string, visit func(path string, mode fs.FileMode)) {
	mustSucceed(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info.Mode().Perm())
		}
		return err
	}))
}

func TestOutputsArePrivate(t *testing.T) {
	inShop(t)
	defer syscall.Umask(syscall.Umask(0o022))
	for _, line := range append(fileCommands, "export -format parquet -o out shop.trace") {
		mustSucceed(t, os.RemoveAll("out"))
		succeed(t, strings.Fields(line)...)
		eachMode(t, "out", func(path string, mode fs.FileMode) {
			if mode&0o077 != 0 {
				t.Errorf("%s: %s has mode %v", line, path, mode)
			}
		})
	}

	// Tables that were shared stay so.
	eachMode(t, "out", func(path string, mode fs.FileMode) { mustSucceed(t, os.Chmod(path, mode|mode>>3&0o050)) })
	succeed(t, "export", "-format", "parquet", "-service", "another", "-o", "out", "shop.trace")
	eachMode(t, "out", func(path string, mode fs.FileMode) {
		if mode != 0o750 && mode != 0o640 {
			t.Errorf("%s has mode %v", path, mode)
		}
	})
}

func TestZipLeavesArgumentsOut(t *testing.T) {
	inShop(t)
	const manifest = `{"format": 1, "command": ["app", "-password=hunter2"], "later": 9007199254740993}`
	for dir, text := range map[string]string{"whole": manifest, "cut": manifest[:60]} {
		mustSucceed(t, os.Mkdir(dir, 0o700))
		writeIn(t, dir, "trace.out", shop())
		writeIn(t, dir, "manifest.json", []byte(text))
		writeIn(t, dir, ".manifest.next", []byte(text))
	}
	unzipped := func(flags ...string) (text string) {
		succeed(t, append([]string{"export", "-format", "zip", "-o", "out.zip", "cut", "whole"}, flags...)...)
		archive := must(zip.OpenReader("out.zip"))
		defer archive.Close()
		for _, file := range archive.File {
			text += string(must(fs.ReadFile(archive, file.Name)))
		}
		return text
	}
	for word, want := range map[string]bool{"hunter2": false, `"app"`: true, "9007199254740993": true} {
		if strings.Contains(unzipped(), word) != want {
			t.Errorf("the zip has %s: %v", word, !want)
		}
	}
	if !strings.Contains(unzipped("-keep-args"), manifest) {
		t.Error("with -keep-args, the manifest is not as it was")
	}
}

func TestPathsCannotControlTheTerminal(t *testing.T) {
	inShop(t)
	const odd = "a\x1b]0;title\a\u009b2J"
	mustSucceed(t, os.Mkdir(odd, 0o700))
	writeIn(t, odd, "trace.out", shop())
	for _, line := range []string{
		"report -html ODD/trace.out ODD", "report ODD/none", "report ODD", "report -ODD", "ODD",
		"profile -type wall -o ODD/none/x ODD", "diff ODD ODD", "run -o ODD .", "test -o ODD .",
		"export -format zip -anonymize -o ODD/x.zip ODD", "export -format parquet -o ODD/trace.out/x ODD",
		"overhead -results ODD/none", "overhead -results ODD/trace.out", "probe -o ODD/none/x main ODD/none",
	} {
		_, stdout, stderr := goscope(t, nil, strings.Fields(strings.ReplaceAll(line, "ODD", odd))...)
		if said := stdout + stderr; said == "" || strings.ContainsAny(said, "\x1b\a\u009b") {
			t.Errorf("%s: %q", line, said)
		}
	}
}
