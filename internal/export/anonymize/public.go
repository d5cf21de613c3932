package anonymize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// libraries holds what stays readable of the paths outside the standard library. Frames and the manifest's modules
// go by the same set, since the one is looked up in the other. A path is true if it is that of a package
// that analyses know by name, and false if it only leads to one.
type libraries map[string]bool

const recordModule = "github.com/goscope/goscope/record"

var recorderPackages = []string{
	recordModule, recordModule + "/recordhttp", recordModule + "/internal/reading", recordModule + "/internal/pprofcat",
}

var known = librariesOf(
	slices.Concat(slices.Collect(stack.KnownNames()), slices.Collect(stack.Starters()), recorderPackages))

// repository matches the start of a path up to the name of a library. A host or an owner alone is
// shared with other modules, perhaps the user's, and so never shows.
var repository = regexp.MustCompile(
	`^((github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|golang\.org)/[^/]+|[^/]+\.[^/]+)/[^/]+`)

// librariesOf takes the names of functions and packages.
func librariesOf(names []string) libraries {
	paths := libraries{}
	for _, name := range names {
		pkg := unescaped(cmp.Or(stack.Package(name), name))
		root := repository.FindString(pkg)
		if root == "" {
			continue // the standard library's
		}
		for dir := pkg; len(dir) >= len(root); dir = path.Dir(dir) {
			paths[dir] = paths[dir] || dir == pkg
		}
	}
	return paths
}

// unescaped turns a package's path as symbols spell it into the path itself.
func unescaped(pkg string) string { return strings.ReplaceAll(pkg, "%2e", ".") }

// readable returns the start of a package's or a module's path that leads to a known package, or "".
func (l libraries) readable(dir string) string {
	for end := len(dir); end > 0; end = strings.LastIndexByte(dir[:end], '/') {
		if _, ok := l[unescaped(dir[:end])]; ok {
			return dir[:end]
		}
	}
	return ""
}

// isPublic reports whether a package outside the standard library keeps its functions' names.
func isPublic(pkg string) bool {
	return known[unescaped(pkg)] || strings.HasPrefix(pkg+"/", stack.SystemCalls+"/")
}
