package stack

import (
	"iter"
	"maps"
	"regexp"
	"strings"
)

// starters are the libraries that only start goroutines for their callers. A row has a package, and
// a pattern for those of its functions that sit at the bottom of such a goroutine's stack.
var starters = map[string]string{
	"golang.org/x/sync/errgroup":         `\(\*Group\)\.\w+\.func1`,
	"github.com/sourcegraph/conc":        `\(\*WaitGroup\)\.Go\.func1`,
	"github.com/sourcegraph/conc/panics": `\(\*Catcher\)\.Try`,
	"github.com/sourcegraph/conc/pool":   `\(\*Pool\)\.worker`,
}

// Starters returns the packages that have a row there, in no order.
func Starters() iter.Seq[string] { return maps.Keys(starters) }

var wrapper = wrapperPattern(
	`runtime\.(goexit1?|asyncPreempt|main|corostart|cgocallback\w*)`,
	`runtime/pprof\.Do`,
	`runtime/trace\.WithRegion`,
	`sync\.\(\*WaitGroup\)\.Go\.func1`,
	`iter\.Pull2?\[\.\.\.\]\.func1`,
	`testing\.(tRunner|fRunner|\(\*B\)\.(run1\.func1|launch|runN|RunParallel\.func1))`,
)

// wrapperPattern matches the compiler's wrappers, some functions of Go's, and those of the starters.
func wrapperPattern(functions ...string) *regexp.Regexp {
	for pkg, function := range starters {
		functions = append(functions, regexp.QuoteMeta(pkg+".")+"("+function+")")
	}
	return regexp.MustCompile(`\.gowrap\d+$|^_cgoexp_|^(` + strings.Join(functions, "|") + `)$`)
}

// IsWrapper reports whether a function only sits at the bottom of a goroutine's
// stack to call the function that someone asked for.
func IsWrapper(name string) bool { return isWrapper(name) }

var isWrapper = remembered(wrapper.MatchString)

var plumbing = regexp.MustCompile(`^(runtime|internal/.*|sync|context|iter|testing)$`)

// IsPlumbing reports whether a function belongs to a package that starts
// goroutines for others, or to what such a package calls on its own behalf.
func IsPlumbing(name, file string) bool {
	return isPlumbing(name) && !strings.HasSuffix(file, "_test.go")
}

var isPlumbing = remembered(func(name string) bool {
	return plumbing.MatchString(Package(name)) || starters[Package(name)] != ""
})

// StartsRuntimeGoroutine reports whether a goroutine that starts in a function
// works for the runtime, a profiler or goscope's recorder.
func StartsRuntimeGoroutine(name string) bool {
	switch Package(name) {
	case "runtime", "runtime/trace", "runtime/pprof", "os/signal":
		return true
	}
	return IsRecorder(name) || isProfiler(name)
}

const recordModule = "github.com/goscope/goscope/record"

// IsRecorder reports whether a function belongs to one of goscope's recorders, or does the tracer's own work.
func IsRecorder(name string) bool { return isRecorder(name) }

var isRecorder = remembered(func(name string) bool {
	return strings.HasPrefix(name, "runtime.goscope") || strings.Contains(name, "goscopeRecorder") ||
		strings.HasPrefix(name, recordModule+".") || strings.HasPrefix(name, recordModule+"/internal/") ||
		strings.HasPrefix(name, "runtime.(*traceAdvancerState)") || strings.HasPrefix(name, "runtime.traceStartReadCPU")
})

// isTracer reports whether a function writes the execution trace, whichever goroutine it runs on.
func isTracer(name string) bool {
	rest, ok := strings.CutPrefix(name, "runtime.")
	rest = strings.TrimPrefix(rest, "(*")
	return ok && strings.HasPrefix(rest, "trace") && !strings.HasPrefix(rest, "traceback")
}

// IsRecordingWork reports whether a function only runs because the program is traced or profiled.
func IsRecordingWork(name string) bool {
	switch name {
	case "runtime.saveblockevent", "runtime.profilealloc", "runtime.goscopeSample":
		return true
	}
	return isTracer(name)
}

// IsSpanMachinery reports whether a function belongs to OpenTelemetry's API or SDK, or to the bridge.
func IsSpanMachinery(name string) bool {
	return strings.HasPrefix(name, "go.opentelemetry.io/otel") ||
		strings.HasPrefix(name, "github.com/goscope/goscope/otelbridge.")
}

// instrumentation has the modules that the two functions around it know.
var instrumentation = []string{
	"go.opentelemetry.io/otel", "go.opentelemetry.io/contrib", "github.com/felixge/httpsnoop",
	"github.com/goscope/goscope/otelbridge",
}

// IsInstrumentation also takes in OpenTelemetry's wrappers around handlers and clients.
func IsInstrumentation(name string) bool {
	return IsSpanMachinery(name) || strings.HasPrefix(name, "go.opentelemetry.io/contrib/") ||
		strings.HasPrefix(name, "github.com/felixge/httpsnoop.")
}
