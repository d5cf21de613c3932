package record

import (
	"os"
	"runtime/debug"
	"testing"
)

func TestVersionOfABuild(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123"}
	for want, build := range map[string]debug.BuildInfo{
		"":       {Main: debug.Module{Version: "(devel)"}},
		"v1.2.3": {Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{commit}},
		"0123456789ab": {
			Main:     debug.Module{Version: "(devel)"},
			Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "false"}},
		},
		"0123456789ab+dirty": {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}}},
	} {
		if got := versionOf(&build); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestManifestNamesTheDeploy(t *testing.T) {
	here, _ := os.Hostname()
	for given, want := range map[string]string{"": here, "web-7": "web-7"} {
		r := Start(Options{Dir: t.TempDir(), Profilers: Metrics, Version: "build 41", Host: given})
		stop(t, r)
		if m, _ := manifestOf(t, r.Dir()); m.Version != "build 41" || m.Host != want {
			t.Errorf("version %q on host %q, want host %q", m.Version, m.Host, want)
		}
	}
}
