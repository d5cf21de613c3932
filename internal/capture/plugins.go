package capture

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/inject"
)

// goList runs go list -deps with the flags of the build.
func (b *build) goList(args ...string) *exec.Cmd {
	cmd := exec.Command("go", slices.Concat([]string{"list", "-deps"}, b.flags.Compilation().Args(), args)...)
	cmd.Dir = b.workDir
	return cmd
}

// findImports builds what a recorder in package main imports, since the program may not.
func (b *build) findImports() error {
	if b.Method != inject.MainOnly {
		return nil
	}
	const line = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"
	cmd := b.goList(append([]string{"-export", "-f", line}, inject.MainImports...)...)
	cmd.Stderr = b.opts.Stderr
	out, err := cmd.Output()
	if err != nil {
		return ErrBuild
	}
	b.Imports = string(out)
	return nil
}

// testsImportPlugin leaves any trouble with the packages for go test to report.
func (b *build) testsImportPlugin() bool {
	out, _ := b.goList(append([]string{"-test", "-e", "-pgo=off"}, b.opts.Command.Packages...)...).Output()
	return slices.Contains(strings.Fields(string(out)), "plugin")
}
