package stack

import (
	"regexp"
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

var majorVersion = regexp.MustCompile(`(/|%2e)v\d+$`)

// Tidy writes a function's name as people do: without the module's major version, or the linker's escapes.
func Tidy(name string) string {
	pkg := Package(name)
	rest := name[len(pkg):]
	// In a path such as k8s.io/api/core/v1 it is the package's name, since no module's path ends in v0 or v1.
	if !strings.HasSuffix(pkg, "/v0") && !strings.HasSuffix(pkg, "/v1") {
		pkg = majorVersion.ReplaceAllString(pkg, "")
	}
	return strings.ReplaceAll(pkg, "%2e", ".") + rest
}

var repositoryAffix = regexp.MustCompile(`^go-|[.-]go$`)

// Short writes a function's name as its callers would, after the name that its package has by convention.
func Short(name string) string {
	rest := name[len(Package(name)):]
	pkg := strings.TrimSuffix(Tidy(name), rest)
	pkg = pkg[strings.LastIndexByte(pkg, '/')+1:]
	return repositoryAffix.ReplaceAllString(pkg, "") + rest
}

// WithoutTypeArguments names a generic function as traces and stack dumps do: F[...].
func WithoutTypeArguments(name string) string {
	if open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); 0 <= open && open < end {
		return name[:open] + "[...]" + name[end+1:]
	}
	return name
}

// isClosure reports whether a function is a literal, or the body of a loop over a function.
var isClosure = remembered(regexp.MustCompile(`(\.func|-range)\d+($|[.-])`).MatchString)

var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|-fm)+$`)

// Enclosing returns the declared function whose text holds a closure. Any other function is its own.
func Enclosing(name string) string { return closureSuffix.ReplaceAllString(name, "") }

var importPath = regexp.MustCompile(`[\w.%~-]+(/[\w.%~-]+)+\.`)

// ShortType writes a type as Short does a function, with each of the packages in it.
func ShortType(name string) string { return importPath.ReplaceAllStringFunc(name, Short) }
