// Package inject builds a recorder into a Go program. It sits between the go
// command and the compiler (-toolexec), and adds files to standard packages as
// they compile. The added files are in _full and _portable.
package inject

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"go/version"
	"maps"
	"regexp"
	"slices"
)

// Method is a way to build the recorder in. Its numbers are in the marks of deployed binaries.
type Method int

const (
	// Full lives inside the runtime, and needs a release that it was tested on.
	Full Method = iota
	// Portable calls public functions only.
	Portable
	// MainOnly changes no package but main, since a plugin loads only if the
	// packages that it shares with the program are the same.
	MainOnly
	// None leaves the program as it is.
	None
)

var (
	fullReleases = []string{"go1.26", "go1.27"}
	fullSystems  = []string{"linux", "darwin"}
)

// BestMethod picks the method for a toolchain, given its GOVERSION and GOOS.
// If that is not Full, it also says why.
func BestMethod(goVersion, goos string) (method Method, reason string) {
	if !knownRelease(goVersion) {
		return Portable, "goscope does not know the runtime of " + goVersion
	}
	if !slices.Contains(fullSystems, goos) {
		return Portable, "goscope does not know Go's runtime on " + goos
	}
	return Full, ""
}

// releaseName leaves out what follows a version, such as a list of experiments.
var releaseName = regexp.MustCompile(`^go[0-9a-z.]+`)

func knownRelease(goVersion string) bool {
	return slices.Contains(fullReleases, version.Lang(releaseName.FindString(goVersion)))
}

// Fallback is the method to try when m has failed with a MisfitError that says this.
func (m Method) Fallback(misfit string) Method {
	switch {
	case misfit == errPlugins.Error():
		return MainOnly
	case m == Full:
		return Portable
	}
	return None
}

// Loss says what a recording made with m lacks.
func (m Method) Loss() string {
	switch m {
	case Portable:
		return "recording through public APIs: requests have no exact routes, and there are no holders; " +
			"the recorder's garbage counts in the heap; death by a signal loses the last seconds; a deadlock hangs; " +
			"leak checks see the recorder; the program's own tracing or CPU profiling ends goscope's"
	case MainOnly:
		return "recording from package main: there are no CPU samples, regions, exact routes and holders; " +
			"the recorder's garbage counts in the heap; death by a signal loses the last seconds; " +
			"leak checks see the recorder; the program's own trace.Start fails"
	case None:
		return "running without a recorder"
	default:
		return ""
	}
}

// LossAsleep says how a binary that is built with m falls short of one with the full recorder.
func (m Method) LossAsleep() string {
	if m == None {
		return "building without a recorder"
	}
	return m.LossInWindow() + "; asleep, it is a goroutine that leak checks see, and that makes a deadlock hang"
}

// LossInWindow says what a recording lacks that a sleeping recorder made with m.
func (m Method) LossInWindow() string {
	if m == Full {
		return ""
	}
	return "the binary's recorder uses public APIs: requests have no exact routes, and there are no holders; " +
		"its garbage counts in the heap; the program cannot trace or profile its CPU meanwhile"
}

// Packages lists the standard packages that m changes in every program.
func (m Method) Packages() []string {
	paths := slices.Sorted(maps.Keys(changes[m]))
	return slices.DeleteFunc(paths, func(path string) bool { return path == "main" || path == "net/http" })
}

//go:embed _full/*.go _full/*.s _portable/*.go
var sources embed.FS

// rewriteVersion must go up when the same changes come to produce other code.
const rewriteVersion = 2

// fingerprint identifies all that m puts into a program. It goes into the build
// cache's keys, so it depends on nothing else: a rebuilt goscope keeps the cache.
func (m Method) fingerprint() (string, error) {
	h := sha256.New()
	fmt.Fprintf(h, "%d %#v %#v", rewriteVersion, changes[m], routers)
	for _, path := range slices.Sorted(maps.Keys(changes[m])) {
		for _, name := range slices.Concat(changes[m][path].files, changes[m][path].amd64) {
			source, err := sources.ReadFile(name)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(h, "%q", source)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12]), nil
}
