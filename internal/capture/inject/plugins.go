package inject

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// errPlugins ends the build of a program that can load plugins, for MainOnly to take over.
var errPlugins = &MisfitError{Package: "plugin"}

// MainImports are the packages that the files in package main import.
var MainImports = []string{
	"bytes", "internal/runtime/exithook", "math", "os", "runtime", "runtime/metrics", "runtime/pprof", "runtime/trace",
	"sync", "syscall", "time",
}

// loadsPlugins reports whether the compiler's arguments are for a package plugin that works, as it does with cgo.
func loadsPlugins(args []string) bool {
	isFromCgo := func(arg string) bool { return strings.HasSuffix(arg, ".cgo1.go") }
	return flagValue(args, "-p") == "plugin" && slices.Contains(args, "-std") && slices.ContainsFunc(args, isFromCgo)
}

// addImports gives the compiler or the linker those of t.Imports that the go command did not.
func (t *Toolexec) addImports(args []string) ([]string, error) {
	i := slices.Index(args, "-importcfg") + 1
	if t.Imports == "" || i == 0 || i == len(args) {
		return args, nil
	}
	given, err := os.ReadFile(args[i])
	if err != nil {
		return nil, err
	}
	args = slices.Clone(args)
	args[i] = filepath.Join(filepath.Dir(flagValue(args, "-o")), "goscope_importcfg")
	// Of two lines for a package, the last one holds.
	return args, os.WriteFile(args[i], append([]byte(t.Imports), given...), 0o666)
}
