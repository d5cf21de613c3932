// Package version says which build of goscope this is. It relies on what the go
// command stamps into every binary, so that no way of building needs linker flags.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// Build describes a binary. docs/start/install.md documents its fields.
type Build struct {
	Version    string `json:"version"`
	Commit     string `json:"commit,omitempty"`
	CommitTime string `json:"commit_time,omitempty"`
	GoVersion  string `json:"go_version"`
	OS         string `json:"os"`
	Arch       string `json:"arch"`
}

// Current describes the running binary.
var Current = sync.OnceValue(func() Build {
	info, _ := debug.ReadBuildInfo()
	return of(cmp.Or(info, &debug.BuildInfo{}))
})

func of(info *debug.BuildInfo) Build {
	b := Build{Version: "devel", GoVersion: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
	// Under a replace directive, Version is only what the user's go.mod asks for.
	if module := cmp.Or(info.Main.Replace, &info.Main); strings.HasPrefix(module.Version, "v") {
		b.Version = module.Version
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.time":
			b.CommitTime = setting.Value
		}
	}
	return b
}
