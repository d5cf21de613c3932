package capture

import (
	"errors"
	"fmt"
	gobuild "go/build"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/inject"
)

// CallTracing chooses the functions whose every call is recorded.
type CallTracing struct {
	Patterns []string // of packages; with none, no call is recorded
	Func     string   // a regular expression
	KeepFrom time.Duration
}

// listedPackage is what go list says of a package in the build.
type listedPackage struct {
	ImportPath, Dir, ForTest string
	Standard, DepOnly        bool
	Deps                     []string
	Module                   struct{ Main bool }
}

// chooseCalls finds the packages to instrument, and the flags that tell the go command so.
func (b *build) chooseCalls(withTests bool) error {
	wanted := b.opts.Calls
	if len(wanted.Patterns) == 0 {
		return nil
	}
	if b.Method != inject.Full {
		return errNoCalls
	}
	packages, err := b.listPackages(withTests)
	if err != nil {
		return err
	}
	b.Probes, b.KeepCallsFrom = inject.Calls{Func: wanted.Func}, wanted.KeepFrom
	b.Probes.Packages, err = choosePackages(packages, wanted.Patterns, b.workDir)
	if err != nil {
		return err
	}
	// The last -gcflags that fits a package is its only one, so the user's have to carry the marker too.
	marker := b.Probes.Marker()
	for _, path := range b.Probes.Packages {
		b.probeFlags = append(b.probeFlags, "-gcflags="+path+"="+marker)
	}
	for _, flag := range slices.Concat(b.envFlags, b.flags) {
		if flag.Name == "gcflags" {
			b.probeFlags = append(b.probeFlags, "-gcflags="+flag.Value+" "+marker)
		}
	}
	b.flags = b.flags.Without("gcflags")
	return nil
}

var errNoCalls = errors.New("-calls needs a runtime that goscope knows: Go 1.26 or 1.27, on Linux or macOS")

func (b *build) listPackages(withTests bool) ([]listedPackage, error) {
	if slices.ContainsFunc(b.opts.Command.Packages, goflags.HasVersion) {
		return nil, errors.New("-calls cannot list the packages of PACKAGE@VERSION\n" +
			"Run it from a module that requires that version")
	}
	const fields = "-json=ImportPath,Dir,ForTest,Standard,DepOnly,Deps,Module"
	cmd := b.goList([]string{fmt.Sprint("-test=", withTests), "-pgo=off", fields}, b.opts.Command.Packages)
	cmd.Stderr = b.opts.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, ErrBuild
	}
	packages, err := goflags.ParseList[listedPackage](out)
	// A test's own copies of a package go by the original, and its generated main is no one's code.
	return slices.DeleteFunc(packages, func(p listedPackage) bool {
		return p.ForTest != "" || withTests && !p.DepOnly && strings.HasSuffix(p.ImportPath, ".test")
	}), err
}

// besideRuntime are the packages that run where a probe cannot, though the runtime does not import them.
var besideRuntime = regexp.MustCompile(`^(runtime(/(cgo|race|msan|asan|secret)(/.*)?)?|internal/runtime/.*)$`)

func choosePackages(packages []listedPackage, patterns []string, workDir string) ([]string, error) {
	var runtime, chosen []string
	for _, p := range packages {
		if p.ImportPath == "runtime" {
			runtime = p.Deps
		}
	}
	for _, pattern := range patterns {
		matches, err := matcher(pattern, workDir)
		if err != nil {
			return nil, err
		}
		matched, before := false, len(chosen)
		for _, p := range packages {
			if !matches(p) {
				continue
			}
			matched = true
			if !slices.Contains(runtime, p.ImportPath) && !besideRuntime.MatchString(p.ImportPath) {
				chosen = append(chosen, p.ImportPath)
			}
		}
		if !matched {
			return nil, fmt.Errorf("-calls: %q matches no package in the program\n"+
				"Give main, a folder such as ./..., or an import path such as encoding/json", pattern)
		} else if len(chosen) == before {
			return nil, fmt.Errorf("-calls: %q is part of Go's runtime, which the probes run on\n"+
				"The CPU profile shows its time", pattern)
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

// matcher reads a pattern as the go command does, but only ever matches what is in the build.
func matcher(pattern, workDir string) (func(listedPackage) bool, error) {
	switch pattern {
	case "all":
		return func(listedPackage) bool { return true }, nil
	case "main":
		return func(p listedPackage) bool { return !p.DepOnly }, nil
	case "std":
		return func(p listedPackage) bool { return p.Standard }, nil
	case "work":
		return func(p listedPackage) bool { return p.Module.Main || !p.DepOnly }, nil
	}
	if !gobuild.IsLocalImport(filepath.ToSlash(pattern)) && !filepath.IsAbs(pattern) {
		paths := wildcards(strings.TrimSuffix(pattern, "/"))
		return func(p listedPackage) bool { return paths.MatchString(p.ImportPath) }, nil
	}
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(workDir, pattern)
	}
	absolute, err := filepath.Abs(pattern)
	dirs := wildcards(filepath.ToSlash(absolute))
	// A wildcard does not reach into a vendor folder.
	vendored := strings.Count(filepath.ToSlash(absolute), "/vendor/")
	return func(p listedPackage) bool {
		dir := filepath.ToSlash(p.Dir)
		return dirs.MatchString(dir) && strings.Count(dir, "/vendor/") == vendored
	}, err
}

// wildcards lets "..." stand for anything, and "a/..." for "a" too.
func wildcards(pattern string) *regexp.Regexp {
	expression := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	if stem, ok := strings.CutSuffix(expression, `/\.\.\.`); ok {
		expression = stem + `(/.*)?`
	}
	return regexp.MustCompile("^" + strings.ReplaceAll(expression, `\.\.\.`, ".*") + "$")
}
