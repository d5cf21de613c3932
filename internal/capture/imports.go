package capture

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/goscope/goscope/internal/capture/inject"
)

// findImports builds what a recorder in package main imports, since the program may not.
func (b *build) findImports() error {
	b.Imports = ""
	if b.Method != inject.Portable && b.Method != inject.MainOnly {
		return nil
	}
	b.choosePGO()
	const line = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"
	cmd, err := b.withHelpers("list", []helperRole{roleToolexec},
		b.flags.Compilation().Without("pgo").Args(), []string{"-deps", "-export", "-f", line}, inject.MainImports)
	if err != nil {
		return err
	}
	cmd.Stderr = b.opts.Stderr
	out, err := cmd.Output()
	if err != nil {
		return ErrBuild
	}
	b.Imports = string(out)
	return nil
}

// choosePGO settles -pgo=auto, since those packages must be compiled just as the program's own imports are.
func (b *build) choosePGO() {
	if b.pgoFlags != nil {
		return
	}
	profile, _ := b.lookup("pgo")
	if profile == "" || profile == "auto" {
		profile = "off"
		const mains = `{{if and (eq .Name "main") (not .DepOnly)}}{{.Dir}}{{end}}`
		out, _ := b.goList([]string{"-pgo=off", "-f", mains}, b.opts.Command.Packages).Output() // the build will say
		dir := strings.TrimSpace(string(out))
		if _, err := os.Stat(filepath.Join(dir, "default.pgo")); err == nil && dir != "" {
			profile = filepath.Join(dir, "default.pgo")
		}
	}
	b.flags, b.pgoFlags = b.flags.Without("pgo"), []string{"-pgo=" + profile}
}
