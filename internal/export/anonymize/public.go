package anonymize

import (
	"regexp"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// publicModules hold the packages that analyses know by name. Their paths stay readable, in frames and in the
// manifest alike, since the one is looked up in the other.
var publicModules = []string{
	"github.com/klauspost/compress",
	"github.com/goscope/goscope/record",
	"github.com/sourcegraph/conc",
	"go.uber.org/ratelimit",
	"golang.org/x/sync",
	stack.SystemCalls,
	"golang.org/x/time",
}

// publicModule returns the one that a path lies in, or "".
func publicModule(path string) string {
	for _, module := range publicModules {
		if strings.HasPrefix(path+"/", module+"/") {
			return module
		}
	}
	return ""
}

// starterOrRecorder matches the packages that start goroutines for others, and those of goscope's recorder.
var starterOrRecorder = regexp.MustCompile(`^(golang\.org/x/sync/errgroup|` +
	`github\.com/sourcegraph/conc(/panics|/pool)?|` +
	`github\.com/goscope/goscope/record(/recordhttp|/internal/(reading|pprofcat))?)$`)

// isPublic reports whether a package outside the standard library keeps its functions' names.
func isPublic(pkg string) bool {
	module := publicModule(pkg)
	if module == "" {
		return false
	}
	for name := range stack.KnownNames() {
		if name == pkg || stack.Package(name) == pkg {
			return true
		}
	}
	return module == stack.SystemCalls || starterOrRecorder.MatchString(pkg)
}
