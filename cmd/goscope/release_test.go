//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

const module = "github.com/goscope/goscope"

// release is the working tree as a tag in a git repository.
//
// It is installed through the developer's module cache, since the build cache
// knows dependencies by their folders there. Its version names its content, so
// it is never taken for another.
type release struct {
	version, repository, modCache string
}

func newRelease(t *testing.T) release {
	root := place{dir: testenv.Root()}
	root.run(t, "go", "mod", "download")
	r := release{repository: t.TempDir(), modCache: root.run(t, "go", "env", "GOMODCACHE")}
	place{r.repository, plainGit}.run(t, "git", "init", "--bare")
	tree := root.with(plainGit...).with("GIT_DIR="+r.repository, "GIT_WORK_TREE="+root.dir)
	tree.run(t, "git", "add", "--all")
	tree.run(t, "git", "commit", "-m", "Release")
	r.version = "v0.0.1-test.tree" + tree.run(t, "git", "rev-parse", "--short=12", "HEAD^{tree}")
	tree.run(t, "git", "tag", r.version)
	t.Cleanup(func() { r.forget(t) })
	return r
}

// offline has the go command take dependencies from the module cache, after asking the given folders.
func (r release) offline(proxies ...string) []string {
	proxies = append(proxies, filepath.Join(r.modCache, "cache", "download"))
	return append([]string{
		"GOPROXY=file://" + strings.Join(proxies, ",file://"),
		"GOSUMDB=off", "GONOPROXY=none", "GOFLAGS=", "GOWORK=off", "CGO_ENABLED=0",
	}, plainGit...)
}

// fromGit is the environment in docs/start/install.md.
func (r release) fromGit() []string {
	return append(r.offline(), "GONOPROXY="+module, "GOPRIVATE="+module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+r.repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
}

func (r release) downloads() string {
	return filepath.Join(r.modCache, "cache", "download", module, "@v")
}

// proxy serves the zip that the go command packs from the repository, as a public proxy would.
func (r release) proxy(t *testing.T) string {
	proxy := place{t.TempDir(), r.fromGit()}
	proxy.run(t, "go", "mod", "download", module+"@"+r.version)
	for _, suffix := range []string{".info", ".mod", ".zip"} {
		name := r.version + suffix
		proxy.write(t, module+"/@v/"+name, string(testenv.ReadFile(t, filepath.Join(r.downloads(), name))))
	}
	proxy.write(t, module+"/@v/list", r.version+"\n")
	r.forget(t)
	return proxy.dir
}

// forget takes the release out of the module cache: its source, its zip and its clone.
func (r release) forget(t *testing.T) {
	source := filepath.Join(r.modCache, module+"@"+r.version)
	_ = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	paths, _ := filepath.Glob(filepath.Join(r.downloads(), r.version+".*"))
	clones, _ := filepath.Glob(filepath.Join(r.modCache, "cache", "vcs", "*.info"))
	for _, info := range clones {
		if origin, _ := os.ReadFile(info); strings.HasSuffix(string(origin), module) {
			clone := strings.TrimSuffix(info, ".info")
			paths = append(paths, info, clone, clone+".lock")
		}
	}
	for _, path := range append(paths, source, filepath.Join(r.downloads(), "list")) {
		check(t, os.RemoveAll(path))
	}
}
