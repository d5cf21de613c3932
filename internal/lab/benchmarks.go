package lab

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/goflags"
)

func benchmarkFlags(pattern string, iterations int) []string {
	return []string{"-test.run=^$", "-test.bench=" + pattern, fmt.Sprintf("-test.benchtime=%dx", iterations)}
}

// Exactly is the pattern that matches one benchmark.
func Exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

type listedPackage struct {
	ImportPath, Name, Dir     string
	TestGoFiles, XTestGoFiles []string
	Module                    listedModule
}

// hasBenchmarks saves building the packages that surely have none.
func (p listedPackage) hasBenchmarks() bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || bytes.Contains(text, []byte("Benchmark"))
	})
}

func (l *Lab) listPackages(ctx context.Context, t toolchain, patterns []string) ([]listedPackage, error) {
	// Another revision need not have a package.
	lenient := fmt.Sprint("-e=", t.dir != l.options.Dir)
	args := append([]string{"list", lenient, "-json=ImportPath,Name,Dir,TestGoFiles,XTestGoFiles,Module", "--"},
		patterns...)
	out, err := run(ctx, l.goCommand(t, t.dir, args...))
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	listed, err := goflags.ParseList[listedPackage](out)
	if slices.ContainsFunc(listed, func(p listedPackage) bool { return p.ImportPath == "command-line-arguments" }) {
		return nil, errors.New("benchmarks are found by package, not by file: name the folder")
	}
	return listed, err
}

// buildBenchmarks builds a package's test binary. An overlay adds the harness, so the user's tree stays as it is.
func (l *Lab) buildBenchmarks(ctx context.Context, t toolchain, importPath, dir string) (program, error) {
	const subpackage = "goscopeharness"
	listed, err := l.listPackages(ctx, t, []string{importPath})
	if err != nil {
		return program{}, err
	}
	if len(listed) != 1 {
		return program{}, fmt.Errorf("%s is not one package", importPath)
	}
	pkg := listed[0]
	hooked, err := hookedTesting(t)
	if err != nil {
		return program{}, err
	}
	replace := map[string]string{}
	home, err := t.overlayable(pkg, dir, replace)
	if err != nil {
		return program{}, err
	}
	replace[filepath.Join(home, "goscope_overhead_test.go")] = filepath.Join(dir, "glue.go")
	files, _ := sources.ReadDir("harness") // it is embedded
	for _, file := range files {
		replace[filepath.Join(home, subpackage, file.Name())] = filepath.Join(dir, "harness", file.Name())
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // texts always can be
	err = writeFiles(dir, map[string]string{
		"glue.go":      fmt.Sprintf(source("_benchmark/glue.go.txt"), pkg.Name, pkg.ImportPath+"/"+subpackage),
		"benchmark.go": hooked,
		"toolexec.sh":  source("_benchmark/toolexec.sh"),
		"overlay.json": string(overlay),
	})
	if err != nil {
		return program{}, err
	}

	p := program{path: filepath.Join(dir, pkg.Name+".test"), dir: pkg.Dir}
	cmd := l.goCommand(t, t.dir, "test", "-c", "-vet=off", "-o", p.path,
		"-overlay", filepath.Join(dir, "overlay.json"),
		// An overlay cannot change package testing in a toolchain that the go command has downloaded.
		"-toolexec", fmt.Sprintf(`%s "%s"`, shell, filepath.Join(dir, "toolexec.sh")),
		// This flag has no effect but to give the changed package its own place in the build cache.
		fmt.Sprintf("-gcflags=testing=-D=goscope%x", sha256.Sum256([]byte(hooked))),
		pkg.ImportPath)
	cmd.Env = append(cmd.Env, "GOSCOPE_BENCHMARK_GO="+filepath.Join(dir, "benchmark.go"))
	if l.options.AlignsCode && version.Compare(t.release(), "go1.25") >= 0 {
		cmd.Env = append(cmd.Env, "GOSCOPE_LINKER_FLAG=-funcalign=64")
	}
	if _, err := run(ctx, cmd); err != nil {
		return program{}, fmt.Errorf("building the benchmarks of %s: %w", importPath, err)
	}
	return p, nil
}

// hookedTesting is package testing's benchmark.go, changed to tell the harness what a benchmark's timer does.
func hookedTesting(t toolchain) (string, error) {
	file := filepath.Join(t.GOROOT, "src", "testing", "benchmark.go")
	original, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	text := "//line " + file + ":1\n" + string(original)
	for _, method := range []string{"runN", "ResetTimer", "StartTimer", "StopTimer"} {
		before, after, ok := strings.Cut(text, "func (b *B) "+method+"(")
		if !ok {
			return "", fmt.Errorf("goscope does not know package testing of %s: upgrade goscope, or use an older Go",
				t.GOVERSION)
		}
		text = before + "func (b *B) plain" + method + "(" + after
	}
	return text + source("_benchmark/hooks.go.txt"), nil
}
