package stack

import (
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
)

// Owner says whose code a frame is.
type Owner uint8

// The owners.
const (
	Go Owner = iota
	Recorder
	Dependency
	Own
)

// Modules are the paths of the modules in a program's build information. Without any, files' paths decide.
type Modules struct {
	// Own has the main module, and the others of its workspace.
	Own          []string `json:"own,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
	// Fetched says that the main module, too, was built from the module cache.
	Fetched bool `json:"fetched,omitempty"`
}

// ModulesOf reads a program's build information.
func ModulesOf(info *debug.BuildInfo) (m Modules) {
	m.Fetched = info.Main.Sum != ""
	if info.Main.Path != "" {
		m.Own = []string{info.Main.Path}
	}
	for _, dep := range info.Deps {
		if dep.Version == "(devel)" && dep.Replace == nil {
			m.Own = append(m.Own, dep.Path)
		} else {
			m.Dependencies = append(m.Dependencies, dep.Path)
		}
	}
	return m
}

var (
	moduleOfFile = regexp.MustCompile(`^(?:.*/pkg/mod/)?([^@]+)@v\d`)
	escapedUpper = regexp.MustCompile(`![a-z]`)
)

// ModulesOfMain takes the file of main.main, for a program whose build information is not at hand. If that was
// built from the module cache, as by 'go install', the path of its files does not tell it from a dependency.
func ModulesOfMain(file string) (m Modules) {
	if match := moduleOfFile.FindStringSubmatch(file); match != nil {
		path := escapedUpper.ReplaceAllStringFunc(match[1], func(s string) string { return strings.ToUpper(s[1:]) })
		m.Own, m.Fetched = []string{path}, true
	}
	return m
}

// Owner says whose code a frame is.
func (m Modules) Owner(f Frame) Owner {
	pkg := importPathOf(f.Func)
	switch {
	case IsRecorder(f.Func):
		return Recorder
	case !InModule(f.Func, f.File) || within(pkg, SystemCalls):
		return Go
	case isClosure(f.Func) && IsFetched(f.File) && !m.Fetched:
		return Dependency // the closure of an inlined function is named after the caller
	case pkg == "main":
		return Own
	}
	pkg = strings.TrimSuffix(pkg, "_test")
	own, dependency := longestHolding(m.Own, pkg), longestHolding(m.Dependencies, pkg)
	if dependency > own || own == 0 && IsFetched(f.File) {
		return Dependency
	}
	return Own
}

var importPathOf = remembered(func(name string) string { return strings.ReplaceAll(Package(name), "%2e", ".") })

// OwnFrame returns the index of the innermost frame of the user's own, or -1.
// One that only forwards gives way to its caller, if that is the user's too.
func (m Modules) OwnFrame(s Stack) int {
	found := -1
	for i, f := range s {
		if m.Owner(f) != Own {
			continue
		}
		found = i
		if !s.Forwards(i) {
			break
		}
	}
	return found
}

// Place returns the innermost line of the user's own, or else that of the responsible frame.
func (m Modules) Place(s Stack) Place {
	if i := m.OwnFrame(s); i >= 0 {
		return s[i].Place()
	}
	return s.Place()
}

// HasOwn reports whether any frame is the user's own.
func (m Modules) HasOwn(s Stack) bool { return m.OwnFrame(s) >= 0 }

// SystemCalls is the part of Go's library that is published apart from it.
const SystemCalls = "golang.org/x/sys"

func within(pkg, module string) bool {
	rest, ok := strings.CutPrefix(pkg, module)
	return ok && (rest == "" || rest[0] == '/')
}

// longestHolding returns the length of the longest path of a module that a package may be in, or 0.
func longestHolding(modules []string, pkg string) (longest int) {
	for _, module := range modules {
		if within(pkg, module) {
			longest = max(longest, len(module))
		}
	}
	return longest
}

var fetched = remembered(regexp.MustCompile(`@v\d+\.\d+\.\d+[^/]*/|(^|/)vendor/[^/]+\.[^/]+/`).MatchString)

// IsFetched reports whether a file is vendored, or in a module's version as in the module cache or under -trimpath.
func IsFetched(file string) bool { return fetched(file) }

// standardRoots are the top folders of the standard library. A list is needed
// because a module's path, too, may lack a dot.
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
	plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode
	unique uuid vendor weak`)

// InModule reports whether a function in a file belongs to the program or its
// dependencies, as opposed to Go itself or the recorder. Tests count as the program.
func InModule(name, file string) bool {
	return strings.HasSuffix(file, "_test.go") || isModules(name) && StandardClosureRoot(name, file) == ""
}

var isModules = remembered(func(name string) bool {
	root, _, _ := strings.Cut(Package(name), "/")
	// Go 1.27 files some of the runtime's inlined closures under "_".
	if root == "" || root == "_" || slices.Contains(standardRoots, root) {
		return false
	}
	return !IsWrapper(name) && !IsRecorder(name)
})

// libraryFolder matches the top folder of a path that -trimpath left, or of one in a GOROOT as installers name it.
var libraryFolder = remembered(
	regexp.MustCompile(`(?i)(?:^|[/-]go(?:lang|-?1[\w.-]*)?(?:/[^/]+){0,2}/src/)(\w+)/`).FindStringSubmatch)

// StandardClosureRoot returns the top folder, such as "sync", of a closure of the standard library, or else "".
// It goes by the file, because the closure of an inlined function is named after the caller.
func StandardClosureRoot(name, file string) string {
	if !isClosure(name) {
		return ""
	}
	match := libraryFolder(file)
	// Projects are built in /go/src too, and have folders of these two names.
	if match == nil || match[1] == "internal" || match[1] == "vendor" || !slices.Contains(standardRoots, match[1]) {
		return ""
	}
	return match[1]
}
