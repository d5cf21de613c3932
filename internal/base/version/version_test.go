package version

import (
	"runtime/debug"
	"testing"
)

// The tests in cmd/goscope check the versions of real builds.
func TestUnknownVersionsAreDevel(t *testing.T) {
	for name, module := range map[string]debug.Module{
		"no stamp":             {},
		"-buildvcs=false":      {Version: "(devel)"},
		"replaced by a folder": {Version: "v1.0.0", Replace: &debug.Module{Path: "../goscope", Version: "(devel)"}},
	} {
		if got := of(&debug.BuildInfo{Main: module}).Version; got != "devel" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
