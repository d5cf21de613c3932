package record

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// goscope's tests of its recorders cover a program with dependencies and a workspace.
func TestManifestNamesTheModules(t *testing.T) {
	r := Start(Options{Dir: t.TempDir(), Profilers: Metrics})
	stop(t, r)
	data, err := os.ReadFile(filepath.Join(r.Dir(), manifestFile))
	var compact bytes.Buffer
	if err == nil {
		err = json.Compact(&compact, data)
	}
	const want = `"modules":{"own":["github.com/goscope/goscope/record"]}`
	if err != nil || !bytes.Contains(compact.Bytes(), []byte(want)) {
		t.Errorf("%v; the manifest lacks %s:\n%s", err, want, data)
	}
}
