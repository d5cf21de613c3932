package lab

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/goscope/goscope/internal/lab/harness"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// The underscores keep these folders out of goscope's own build, which would otherwise need pgx and cgo.
//
//go:embed harness/*.go _workloads/*/* _benchmark/*
var sources embed.FS

const (
	// workloadModule lets the workloads import the harness by the path that it has here.
	workloadModule = "github.com/goscope/goscope/internal/lab"
	oldestGo       = "go1.22"
	oldestGoForSQL = "go1.25" // what pgx asks for
)

// site is where a go command runs: under a value of GOTOOLCHAIN, in a folder. Both may be "" for the user's own.
type site struct{ name, dir string }

// toolchain is what go env says at a site.
type toolchain struct {
	site
	GOVERSION, GOROOT, CC     string
	GOMODCACHE, GOMOD, GOWORK string
	Cgo                       string `json:"CGO_ENABLED"`
}

func (t toolchain) hasCgo() bool {
	compiler := strings.Fields(t.CC)
	if t.Cgo != "1" || len(compiler) == 0 {
		return false
	}
	_, err := exec.LookPath(strings.Trim(compiler[0], `"'`))
	return err == nil
}

// release is the toolchain's version without a vendor's additions, such as go1.26.8.
func (t toolchain) release() string {
	release, _, _ := strings.Cut(strings.TrimPrefix(t.GOVERSION, "devel "), " ")
	release, _, _ = strings.Cut(release, "-")
	return release
}

func (l *Lab) toolchain(ctx context.Context, at site) (toolchain, error) {
	if t, ok := l.toolchains[at]; ok {
		return t, nil
	}
	t := toolchain{site: site{at.name, cmp.Or(at.dir, l.options.Dir)}}
	out, err := run(ctx, l.goCommand(t, t.dir,
		"env", "-json", "GOVERSION", "GOROOT", "CC", "CGO_ENABLED", "GOMODCACHE", "GOMOD", "GOWORK"))
	if err != nil {
		return t, fmt.Errorf("go env: %w\nworkloads are built at run time, so the go command must work", err)
	}
	if err := json.Unmarshal(out, &t); err != nil {
		return t, fmt.Errorf("go env: %w", err)
	}
	if version.Compare(t.release(), oldestGo) < 0 {
		return t, fmt.Errorf("%s is too old to build the workloads: use %s or later", t.GOVERSION, oldestGo)
	}
	l.toolchains[at] = t
	return t, nil
}

func (l *Lab) goCommand(t toolchain, dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+l.dir) // so that a build that is killed leaves nothing
	if t.name != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+t.name)
	}
	return cmd
}

// program is a built workload, or a package's test binary.
type program struct {
	path string
	dir  string // where it runs
	// isCopied gives each process a file of its own. Where a file lies in physical memory changes its speed by
	// a percent or two, and with one file for each side that would be the same in every pair, and seem real.
	isCopied bool
}

type programKey struct {
	site
	builtIn, userPackage string
}

// programsOf returns that of each side.
func (l *Lab) programsOf(ctx context.Context, c overhead.Comparison) (both [2]program, err error) {
	both[baseline], err = l.program(ctx, site{c.Toolchain, c.Base}, c.Workload)
	if err == nil {
		both[treated], err = l.program(ctx, site{name: c.Toolchain}, c.Workload)
	}
	both[baseline].isCopied, both[treated].isCopied = c.Base != "", c.Base != ""
	return both, err
}

func (l *Lab) program(ctx context.Context, at site, w overhead.Workload) (program, error) {
	key := programKey{site: at, userPackage: w.Package}
	if w.Package == "" {
		key.builtIn = strings.TrimSuffix(w.Name, "-big")
	}
	if p, ok := l.programs[key]; ok {
		return p, nil
	}
	t, err := l.toolchain(ctx, at)
	if err != nil {
		return program{}, err
	}
	dir, err := os.MkdirTemp(l.dir, "build")
	if err != nil {
		return program{}, err
	}
	if err := unpack("harness", filepath.Join(dir, "harness")); err != nil {
		return program{}, err
	}
	var p program
	if w.Package == "" {
		p, err = l.buildWorkload(ctx, t, key.builtIn, dir)
	} else {
		p, err = l.buildBenchmarks(ctx, t, w.Package, dir)
	}
	if err == nil {
		l.programs[key] = p
	}
	return p, err
}

func (l *Lab) buildWorkload(ctx context.Context, t toolchain, name, dir string) (program, error) {
	if name == "sql" && version.Compare(t.release(), oldestGoForSQL) < 0 {
		return program{}, fmt.Errorf("%s is too old for the sql workload: use %s or later", t.GOVERSION, oldestGoForSQL)
	}
	from := path.Join("_workloads", name)
	// Only sql has these. Under their usual names, they would cut its folder out of goscope's module.
	requirements, _ := sources.ReadFile(path.Join(from, "requirements.txt"))
	sums, _ := sources.ReadFile(path.Join(from, "go.sum.txt"))
	err := writeFiles(dir, map[string]string{
		// The go line gives the workload its toolchain's own defaults.
		"go.mod": fmt.Sprintf("module %s\n\ngo %s\n\n%s",
			workloadModule, strings.TrimPrefix(t.release(), "go"), requirements),
		"go.sum": string(sums),
	})
	if err == nil {
		err = unpack(from, dir)
	}
	if err != nil {
		return program{}, err
	}
	p := program{path: filepath.Join(dir, name)}
	cmd := l.goCommand(t, dir, "build", "-mod=readonly", "-buildvcs=false", "-o", p.path, ".")
	cmd.Env = append(cmd.Env, "GOWORK=off")
	if _, err := run(ctx, cmd); err != nil {
		return program{}, fmt.Errorf("building the %s workload: %w", name, err)
	}
	return p, nil
}

// unpack writes an embedded folder. The go command ignores the tests in it.
func unpack(from, to string) error {
	folder, _ := fs.Sub(sources, from) // the name is valid
	return os.CopyFS(to, folder)
}

func source(name string) string {
	text, err := sources.ReadFile(name)
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}

func writeFiles(dir string, files map[string]string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (p program) command(config harness.Config) *exec.Cmd {
	text, _ := json.Marshal(config) // texts and finite numbers always can be
	cmd := exec.Command(p.path)
	if config.Benchmark != "" {
		cmd.Args = append(cmd.Args, benchmarkFlags(Exactly(config.Benchmark), config.Iterations)...)
	}
	// Heap sampling is on from a program's first allocation unless GODEBUG says otherwise.
	// And GOMAXPROCS must not follow the moments in which rotateCPUs holds a thread to one CPU.
	debug := os.Getenv("GODEBUG") + ",updatemaxprocs=0,memprofilerate=0"
	if config.Slice > 0 {
		// The tracer starts a generation each second of the wall clock, half of which is the other side's.
		debug += ",traceadvanceperiod=2000000000"
	}
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), harness.ConfigVariable+"="+string(text), "GODEBUG="+strings.TrimPrefix(debug, ","))
	return cmd
}
