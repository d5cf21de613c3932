package capture

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/inject"
)

// findImports builds what a recorder in package main imports, since the program may not.
func (b *build) findImports() error {
	if b.Method != inject.MainOnly {
		return nil
	}
	const line = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"
	cmd := b.goList([]string{"-export", "-f", line}, inject.MainImports)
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
	out, _ := b.goList([]string{"-test", "-e", "-pgo=off"}, b.opts.Command.Packages).Output()
	return slices.Contains(strings.Fields(string(out)), "plugin")
}
