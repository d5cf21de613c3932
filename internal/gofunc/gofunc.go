// Package gofunc tells from a function's name whose code it is.
package gofunc

import (
	"regexp"
	"slices"
	"strings"
)

// Package returns the import path in a name such as "net/http.(*conn).serve".
func Package(name string) string {
	name, _, _ = strings.Cut(name, "[")
	start := strings.LastIndexByte(name, '/') + 1
	if dot := strings.IndexByte(name[start:], '.'); dot >= 0 {
		return name[:start+dot]
	}
	return ""
}

// Short drops the directories of a name's import path.
func Short(name string) string {
	return name[strings.LastIndexByte(Package(name), '/')+1:]
}

// standardRoots are the top folders of the standard library. A list is needed
// because a module's path, too, may lack a dot.
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
	plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode
	unique uuid vendor weak`)

// IsUsers reports whether a function in a file belongs to the program or its
// dependencies, as opposed to Go itself. Tests count as the program.
func IsUsers(name, file string) bool {
	root, _, _ := strings.Cut(Package(name), "/")
	// Go 1.27 files some of the runtime's inlined closures under "_".
	return strings.HasSuffix(file, "_test.go") ||
		root != "" && root != "_" && !slices.Contains(standardRoots, root) && !IsWrapper(name) && !IsRecorder(name) && StandardClosureRoot(name, file) == ""
}

// libraryFolder matches the top folder of a path that -trimpath left, or of one in a GOROOT as installers name it.
var libraryFolder = regexp.MustCompile(`(?i)(?:^|[/-]go(?:lang|-?1[\w.-]*)?(?:/[^/]+){0,2}/src/)(\w+)/`)

// StandardClosureRoot returns the top folder, such as "sync", of a closure of the standard library, or else "".
// It goes by the file, because the closure of an inlined function is named after the caller.
func StandardClosureRoot(name, file string) string {
	if !strings.Contains(name, ".func") {
		return ""
	}
	match := libraryFolder.FindStringSubmatch(file)
	// Projects are built in /go/src too, and have folders of these two names.
	if match == nil || match[1] == "internal" || match[1] == "vendor" || !slices.Contains(standardRoots, match[1]) {
		return ""
	}
	return match[1]
}

var wrapper = regexp.MustCompile(`\.gowrap\d+$|^_cgoexp_|^(` + strings.Join([]string{
	`runtime\.(goexit1?|asyncPreempt|main|corostart|cgocallback\w*)`,
	`runtime/pprof\.Do`,
	`runtime/trace\.WithRegion`,
	`sync\.\(\*WaitGroup\)\.Go\.func1`,
	`iter\.Pull2?\[\.\.\.\]\.func1`,
	`testing\.(tRunner|fRunner|\(\*B\)\.(run1\.func1|launch|runN|RunParallel\.func1))`,
	`.*/errgroup\.\(\*Group\)\.\w+\.func1`,
	`github\.com/sourcegraph/conc(\.\(\*WaitGroup\)\.Go\.func1|/panics\.\(\*Catcher\)\.Try|/pool\.\(\*Pool\)\.worker)`,
}, "|") + `)$`)

// IsWrapper reports whether a function only sits at the bottom of a goroutine's
// stack to call the function that someone asked for.
func IsWrapper(name string) bool { return wrapper.MatchString(name) }

var plumbing = regexp.MustCompile(`^(runtime|internal/.*|sync|context|iter|testing|.*/errgroup|github\.com/sourcegraph/conc(/.*)?)$`)

// IsPlumbing reports whether a function belongs to a package that starts
// goroutines for others, or to what such a package calls on its own behalf.
func IsPlumbing(name, file string) bool {
	return plumbing.MatchString(Package(name)) && !strings.HasSuffix(file, "_test.go")
}

// StartsRuntimeGoroutine reports whether a goroutine that starts in a function
// works for the runtime, a profiler or goscope's recorder.
func StartsRuntimeGoroutine(name string) bool {
	switch Package(name) {
	case "runtime", "runtime/trace", "runtime/pprof", "os/signal":
		return true
	}
	return IsRecorder(name)
}

const recordModule = "github.com/goscope/goscope/record"

// IsRecorder reports whether a function belongs to one of goscope's recorders, or does the tracer's own work.
func IsRecorder(name string) bool {
	return strings.HasPrefix(name, "runtime.goscope") || strings.Contains(name, "goscopeRecorder") ||
		strings.HasPrefix(name, recordModule+".") || strings.HasPrefix(name, recordModule+"/internal/") ||
		strings.HasPrefix(name, "runtime.(*traceAdvancerState)") || strings.HasPrefix(name, "runtime.traceStartReadCPU")
}

// IsTracer reports whether a function writes the execution trace, whichever goroutine it runs on.
func IsTracer(name string) bool {
	rest, ok := strings.CutPrefix(name, "runtime.")
	rest = strings.TrimPrefix(rest, "(*")
	return ok && strings.HasPrefix(rest, "trace") && !strings.HasPrefix(rest, "traceback")
}
