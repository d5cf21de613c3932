package lab

import (
	"fmt"
	"os"
	"path/filepath"
)

type listedModule struct{ Path, Version, Dir, GoMod string }

// overlayable returns the folder in which an overlay can add to a package. The go command allows none
// in the module cache, so such a module is copied into scratch, and the overlay makes the build use the copy.
func (t toolchain) overlayable(pkg listedPackage, scratch string, overlay map[string]string) (string, error) {
	m := pkg.Module
	if inCache, _ := filepath.Rel(t.GOMODCACHE, m.Dir); m.Version == "" || !filepath.IsLocal(inCache) {
		return pkg.Dir, nil
	}
	copied := filepath.Join(scratch, "module")
	if err := os.CopyFS(copied, os.DirFS(m.Dir)); err != nil {
		return "", err
	}
	requirements, err := os.ReadFile(m.GoMod) // an old module has none in its folder
	if err != nil {
		return "", err
	}
	governing := t.GOWORK
	if governing == "" || governing == "off" {
		governing = t.GOMOD
	}
	text, err := os.ReadFile(governing)
	if err != nil {
		return "", err
	}
	overlay[governing] = filepath.Join(scratch, "replacing")
	err = writeFiles(scratch, map[string]string{
		"module/go.mod": string(requirements),
		"replacing":     fmt.Sprintf("%s\nreplace %s %s => %q\n", text, m.Path, m.Version, copied),
	})
	return filepath.Join(copied, pkg.Dir[len(m.Dir):]), err
}
