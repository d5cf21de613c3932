//go:build linux || darwin

package capture_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func wantModules(t *testing.T, m recording.Manifest, want stack.Modules) {
	t.Helper()
	if !reflect.DeepEqual(m.Modules, want) {
		t.Errorf("the modules are %+v, want %+v", m.Modules, want)
	}
}

// The library cannot import goscope, so it has its own reading of the build information.
func TestLibraryTellsAWorkspaceFromItsDependencies(t *testing.T) {
	const library = "github.com/goscope/goscope/record"
	root := writeTree(t, map[string]string{
		"go.work":    fmt.Sprintf("go 1.26\nuse ./app\nuse ./lib\nreplace %s => %q\n", library, testenv.Root("record")),
		"lib/go.mod": libraryMod,
		"lib/lib.go": "package lib\nconst Dir = \"recordings\"\n",
		"app/go.mod": "module app\ngo 1.26\nrequire " + library + " v0.0.0\n",
		"app/main.go": `package main
			import ("example.com/lib"; "` + library + `")
			func main() { record.Start(record.Options{Dir: lib.Dir, Profilers: record.Metrics}).Stop() }`,
	})
	s := setting{dir: filepath.Join(root, "app")}
	if out, err := s.command(t, "go", "run", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	recordings := filepath.Join(s.dir, "recordings")
	m := readManifest(t, filepath.Join(recordings, names(t, recordings)))
	wantModules(t, m, stack.Modules{Own: []string{"app", "example.com/lib"}, Dependencies: []string{library}})
}
