//go:build linux || darwin

package capture_test

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func TestBuildFlags(t *testing.T) {
	extra := writeTree(t, map[string]string{
		"overlaid.go": "package main\nconst flavour = \"overlaid\"\n",
	})
	overlay := filepath.Join(extra, "overlay.json")
	replace := fmt.Appendf(nil, `{"Replace": {"bare/plain.go": %q}}`, filepath.Join(extra, "overlaid.go"))
	check(t, os.WriteFile(overlay, replace, 0o666))

	for name, tc := range map[string]struct {
		setting
		args []string
		want string
	}{
		"tags":     {args: []string{"-tags", "spicy", "./bare"}, want: "unset spicy"},
		"ldflags":  {args: []string{"--ldflags=-X main.version=v1", "-duration=1h", "./bare"}, want: "v1 plain"},
		"gcflags":  {args: []string{"-gcflags", "-N -l", "./bare"}, want: "unset plain"},
		"trimpath": {args: []string{"-trimpath", "-mod", "readonly", "./bare"}, want: "unset plain"},
		"overlay":  {args: []string{"-overlay", overlay, "./bare"}, want: "unset overlaid"},
		"files":    {args: []string{"bare/main.go", "bare/spicy.go", "an argument"}, want: "unset spicy"},
		"C":        {setting{dir: extra}, []string{"-C", subject, "./bare"}, "unset plain"},
		"GOFLAGS":  {setting{env: []string{"GOFLAGS=-tags=spicy"}}, []string{"./bare"}, "unset spicy"},
	} {
		t.Run(name, func(t *testing.T) {
			run := tc.start(t, "run", tc.args...).wait(0)
			equal(t, "standard error", run.beforeReport(), "bare "+tc.want+"\n")
			run.whole()
		})
	}
}

func TestCoverageIsStillWritten(t *testing.T) {
	counters := t.TempDir()
	setting{env: []string{"GOCOVERDIR=" + counters}}.start(t, "run", "-cover", "./bare").wait(0).whole()
	files, err := filepath.Glob(filepath.Join(counters, "covcounters.*"))
	check(t, err)
	equal(t, "the number of counter files", len(files), 1)
}

func TestUsersOwnToolexecAndExec(t *testing.T) {
	// The program is in a new folder, so that it is never in the build cache.
	dir := writeTree(t, map[string]string{
		"logged":  "#!/bin/sh\necho \"$@\" >> \"$0.log\"\nexec \"$@\"\n",
		"go.mod":  "module app\ngo 1.24\n",
		"main.go": "package main\nfunc main() {}\n",
	})
	logged := filepath.Join(dir, "logged")
	s := setting{dir: dir, env: []string{"GOFLAGS=-toolexec=" + logged}}
	s.start(t, "run", "-exec", logged, ".", "an argument").wait(0).whole()
	log, err := os.ReadFile(logged + ".log")
	check(t, err)
	contains(t, string(log), "compile -V=full", "-p main", "app an argument")
}

const (
	usesLibrary = "package main\nimport \"example.com/lib\"\nfunc main() { println(lib.Name) }\n"
	libraryMod  = "module example.com/lib\ngo 1.24\n"
)

func TestVendoringAndWorkspaces(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"vendored": {
			"app/go.mod":                        "module app\ngo 1.24\nrequire example.com/lib v1.0.0\n",
			"app/vendor/modules.txt":            "# example.com/lib v1.0.0\n## explicit; go 1.24\nexample.com/lib\n",
			"app/vendor/example.com/lib/lib.go": "package lib\nconst Name = \"vendored\"\n",
		},
		"workspace": {
			"go.work":    "go 1.24\nuse ./app\nuse ./lib\n",
			"app/go.mod": "module app\ngo 1.24\n",
			"lib/go.mod": libraryMod,
			"lib/lib.go": "package lib\nconst Name = \"workspace\"\n",
		},
	} {
		files["app/main.go"] = usesLibrary
		run := setting{dir: filepath.Join(writeTree(t, files), "app")}.start(t, "run", ".").wait(0)
		equal(t, "standard error", run.beforeReport(), name+"\n")
		m, _ := run.whole()
		wantModules(t, m, map[string]stack.Modules{
			"vendored":  {Own: []string{"app"}, Dependencies: []string{"example.com/lib"}},
			"workspace": {Own: []string{"app", "example.com/lib"}},
		}[name])
	}
}

// Without -toolexec, go would pass this many files to the compiler in a response file.
func TestLongCompilerCommandLine(t *testing.T) {
	files := map[string]string{"go.mod": "module app\ngo 1.24\n", "main.go": "package main\nfunc main() {}\n"}
	for i := range 300 {
		files[fmt.Sprintf("f%0150d.go", i)] = "package main\n"
	}
	setting{dir: writeTree(t, files)}.start(t, "run", ".").wait(0).whole()
}

func TestPackageAtVersion(t *testing.T) {
	const goMod = "module example.com/tool\ngo 1.24\n"
	var archive strings.Builder
	zipper := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"go.mod":  goMod,
		"main.go": "package main\nfunc main() { println(1) }\n",
	} {
		w, err := zipper.Create("example.com/tool@v1.0.0/" + name)
		check(t, err)
		_, err = io.WriteString(w, content)
		check(t, err)
	}
	check(t, zipper.Close())
	proxy := writeTree(t, map[string]string{
		"example.com/tool/@v/list":        "v1.0.0\n",
		"example.com/tool/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"example.com/tool/@v/v1.0.0.mod":  goMod,
		"example.com/tool/@v/v1.0.0.zip":  archive.String(),
	})
	s, _ := isolatedModuleCache(t)
	s.env = append(s.env, "GOPROXY=file://"+proxy, "GOSUMDB=off", "GONOPROXY=none")
	m, _ := s.start(t, "run", "-modcacherw", "example.com/tool@v1.0.0").wait(0).whole()
	equal(t, "service", m.Service, "tool")
	wantModules(t, m, stack.Modules{Own: []string{"example.com/tool"}, Fetched: true})
}

func TestBuildCache(t *testing.T) {
	s := setting{dir: writeTree(t, map[string]string{"go.mod": "module app\ngo 1.24\n"})}
	for _, word := range []string{"one", "two"} {
		check(t, os.WriteFile(filepath.Join(s.dir, "main.go"),
			fmt.Appendf(nil, "package main\nfunc main() { println(%q) }\n", word), 0o666))
		equal(t, "standard error", s.start(t, "run", ".").wait(0).beforeReport(), word+"\n")
	}
	// -v names each package that is compiled.
	equal(t, "standard error", s.start(t, "run", "-v", ".").wait(0).beforeReport(), "two\n")

	check(t, s.command(t, "go", "build", "-o", "plain", ".").Run())
	plain, err := os.ReadFile(filepath.Join(s.dir, "plain"))
	check(t, err)
	equal(t, "the recorder in an ordinary build", strings.Contains(string(plain), "runtime.goscope"), false)
}

func TestDefaultFolder(t *testing.T) {
	s := setting{
		dir: writeTree(t, map[string]string{"go.mod": "module app\ngo 1.24\n",
			"hello.go": "package main\nfunc main() {}\n"}),
	}
	scratch := t.TempDir()
	s.env = []string{"GOTMPDIR=" + scratch}
	run := s.startExactly(t, "run", "hello.go").wait(0)
	s.startExactly(t, "run", "missing.go").wait(125)

	found, err := fs.Glob(os.DirFS(s.dir), ".goscope/*-hello")
	check(t, err)
	if len(found) != 1 {
		t.Fatalf("the recordings are %q", found)
	}
	contains(t, run.stderr, found[0])
	equal(t, "the tree", names(t, s.dir), ".goscope go.mod hello.go")
	equal(t, ".goscope", names(t, filepath.Join(s.dir, ".goscope")), ".gitignore "+filepath.Base(found[0]))
	equal(t, "the recording", names(t, filepath.Join(s.dir, found[0])),
		"block block.pprof cpu cpu.pprof goroutine goroutine.pprof heap heap.pprof manifest.json metrics.jsonl "+
			"mutex mutex.pprof trace.out")
	equal(t, "the temporary files", names(t, scratch), "")
}

func names(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestFailuresOfGoscopeOrTheBuild(t *testing.T) {
	for want, args := range map[string][]string{
		"main.go:3:15: undefined: undefinedFunction": {"run", "./broken"},
		"undefinedFunction":                          {"test", "./broken"},
		"setup failed":                               {"test", "./nowhere"},
		"not a main package":                         {"run", "./untested"},
		"-no-such-flag":                              {"run", "-no-such-flag", "."},
		"already holds files":                        {"run", "-o", subject, "."},
	} {
		run := setting{}.start(t, args[0], args[1:]...).wait(125)
		contains(t, run.stdout+run.stderr, want)
		if _, err := os.Stat(run.dir); err == nil {
			t.Errorf("%q left a folder behind", args)
		}
	}
	contains(t, setting{env: []string{"PATH="}}.start(t, "run", ".").wait(125).stderr, "no go command")
}

func TestGoscopeUnderGoRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "recording")
	// With cgo as it was for the test's own build, nothing has to be compiled again.
	s := setting{dir: "../..", env: []string{"CGO_ENABLED=" + os.Getenv("CGO_ENABLED")}}
	cmd := s.command(t, "go", "run", "-pgo=off", "./cmd/goscope", "run", "-o", dir, "-C", subject, "./bare")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wholeRecording(t, dir)
}

func TestRecorderCompilesForOtherSystems(t *testing.T) {
	testenv.Full(t, "slow")
	for _, tc := range []struct{ goos, goarch, pkg, symbol string }{
		{"darwin", "arm64", "./bare", "runtime.goscopeReadTrace"},
		{"windows", "amd64", "./hooked", "os.goscopeRecorderReadTrace"},
	} {
		// In place of running the executable, grep looks for the recorder in it.
		s := setting{env: []string{"GOOS=" + tc.goos, "GOARCH=" + tc.goarch}}
		run := s.start(t, "run", "-exec", "grep -q "+tc.symbol, tc.pkg).wait(0)
		contains(t, warnings(readManifest(t, run.dir)), "did not start")
	}
}
