package inject

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Calls chooses the functions whose every call is recorded.
type Calls struct {
	Packages []string // import paths
	Func     string   // a regular expression for their full names; "" for all
}

const markerPrefix = "-goscope-calls="

// instrumentVersion must rise with any change to where probes go, or cached packages would keep the old ones.
const instrumentVersion = 2

// Marker is a flag for the compiler that Toolexec takes out again. It puts the
// choice into the build cache's key for the packages that are given it.
func (c Calls) Marker() string {
	inputs := fmt.Appendf(nil, "%d %d %q %q %q", rewriteVersion, instrumentVersion, c, probe, probeDeclarations)
	return fmt.Sprintf("%s%.12x", markerPrefix, sha256.Sum256(inputs))
}

func isMarker(arg string) bool { return strings.HasPrefix(arg, markerPrefix) }

// includes takes a package as TOOLEXEC_IMPORTPATH names it.
func (c Calls) includes(importPath string) bool {
	importPath, _, forTest := strings.Cut(importPath, " [")
	return slices.Contains(c.Packages, importPath) ||
		forTest && slices.Contains(c.Packages, strings.TrimSuffix(importPath, "_test"))
}

// probe goes on a function's opening line. As the first deferred call it runs
// last, after a panic or Goexit too, and it puts no frame between a function and its caller.
const probe = "if _goscopeEnter(&_goscopeSites[%d]) { defer _goscopeLeave() };"

const probeDeclarations = `package %s

import _ "unsafe"

var _goscopeSites [%d]struct{ id rune }

//go:linkname _goscopeEnter runtime.goscopeEnter
//go:noescape
func _goscopeEnter(*struct{ id rune }) bool

//go:linkname _goscopeLeave runtime.goscopeLeave
func _goscopeLeave()
`

// instrumenter puts probes into one package.
type instrumenter struct {
	pkg   string // as in a function's full name
	name  string
	match *regexp.Regexp
	sites int
	// resolvesLines is true of a compiler that looks for a //line directive's file beside the one that it reads.
	resolvesLines bool
}

// instrument returns the files to compile for package pkg in place of files. It writes the new ones to dir.
func (c Calls) instrument(pkg, release string, files []string, dir string) ([]string, error) {
	match, err := regexp.Compile(c.Func)
	if err != nil {
		return nil, err
	}
	in := &instrumenter{pkg: pkg, match: match, resolvesLines: version.Compare(version.Lang(release), "go1.27") >= 0}
	files, err = editEach(files, filepath.Join(dir, "goscope_calls_"), in.edit)
	if err != nil || in.sites == 0 {
		return files, err
	}
	// It comes first, or variables whose values call a probed function would be initialized later than others.
	declarations := filepath.Join(dir, "goscope_calls.go")
	text := fmt.Appendf(nil, probeDeclarations, in.name, in.sites)
	return slices.Insert(files, 0, declarations), os.WriteFile(declarations, text, 0o666)
}

// matches also tries the name as reports show it: the linker escapes the dots in a path's last element.
func (in *instrumenter) matches(name string) bool {
	last := strings.LastIndexByte(in.pkg, '/') + 1
	escaped := name[:last] + strings.ReplaceAll(in.pkg[last:], ".", "%2e") + name[len(in.pkg):]
	return in.match.MatchString(name) || in.match.MatchString(escaped)
}

// leavesAlone is true of the files that tools wrote, and of the code that runs between fork and exec.
func (in *instrumenter) leavesAlone(file string) bool {
	return strings.HasPrefix(file, "_cgo_") || file == "covervars.go" || file == "goscope_annotations.go" ||
		in.pkg == "syscall" && strings.HasPrefix(file, "exec_")
}

// edit returns nil for a file in which nothing is to be probed.
func (in *instrumenter) edit(file string, source []byte) ([]byte, error) {
	if in.leavesAlone(filepath.Base(file)) {
		return nil, nil
	}
	fset := token.NewFileSet()
	// This parser objects to Go 1.27's generic methods, but reads them. Real errors are the compiler's to report.
	syntax, _ := parser.ParseFile(fset, file, source, parser.SkipObjectResolution|parser.ParseComments|parser.AllErrors)
	in.name = syntax.Name.Name
	var splices []splice
	previous := syntax.Name.End()
	for _, decl := range syntax.Decls {
		name := in.fullName(decl)
		chosen := in.matches(name) && !slices.Contains(unprobed, name) &&
			!hasStackDirective(syntax, previous, decl.Pos())
		previous = decl.End()
		if !chosen {
			continue
		}
		for node := range ast.Preorder(decl) {
			body := bodyOf(node)
			if body != nil && !cgoClosure.Match(source[fset.File(body.Lbrace).Offset(body.Lbrace):]) {
				splices = append(splices, splice{body.Lbrace + 1, body.Lbrace + 1, fmt.Sprintf(probe, in.sites)})
				in.sites++
			}
		}
	}
	if in.resolvesLines && len(splices) > 0 {
		splices = append(splices, anchorLineDirectives(fset, syntax, filepath.Dir(file))...)
	}
	return spliced(fset, file, source, splices)
}

var lineDirective = regexp.MustCompile(`^/[/*]line ([^:].*:\d+)(\*/)?$`)

// anchorLineDirectives keeps relative names, as goyacc writes, pointing where they did before the file was copied.
func anchorLineDirectives(fset *token.FileSet, file *ast.File, dir string) (splices []splice) {
	dir, _ = filepath.Abs(dir) // spliced reports the error
	for _, group := range file.Comments {
		for _, c := range group.List {
			match := lineDirective.FindStringSubmatch(c.Text)
			if match != nil && !filepath.IsAbs(match[1]) &&
				(match[2] != "" || fset.PositionFor(c.Pos(), false).Column == 1) {
				name := c.Pos() + token.Pos(len("//line "))
				splices = append(splices, splice{name, name, dir + string(filepath.Separator)})
			}
		}
	}
	return splices
}

// unprobed are the functions that must not let their stack grow on entry, and have no directive that says so.
var unprobed = []string{"reflect.callReflect", "reflect.callMethod"}

// cgoClosure starts the body of what cgo wraps a call of C in.
var cgoClosure = regexp.MustCompile(`^\{ (var )?_cgo`)

func bodyOf(node ast.Node) *ast.BlockStmt {
	switch fn := node.(type) {
	case *ast.FuncDecl:
		return fn.Body
	case *ast.FuncLit:
		return fn.Body
	}
	return nil
}

// fullName spells a declaration's name as a stack trace does. The closures of a variable's value belong to init.
func (in *instrumenter) fullName(decl ast.Decl) string {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok {
		return in.pkg + ".init"
	}
	name := fn.Name.Name
	if fn.Type.TypeParams != nil {
		name += "[...]"
	}
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return in.pkg + "." + name
	}
	receiver, _, generic := strings.Cut(sourceOf(ast.Unparen(fn.Recv.List[0].Type)), "[")
	if generic {
		receiver += "[...]"
	}
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return in.pkg + "." + receiver + "." + name
}

// stackDirective marks a function that runs where the stack cannot grow, or without a processor.
var stackDirective = regexp.MustCompile(`^//go:(nosplit|systemstack|nowritebarrier|cgo_unsafe_args|uintptrkeepalive)`)

// hasStackDirective looks at all comments since the last declaration, as the compiler does.
func hasStackDirective(file *ast.File, from, to token.Pos) bool {
	first, _ := slices.BinarySearchFunc(file.Comments, from, func(group *ast.CommentGroup, pos token.Pos) int {
		return int(group.Pos() - pos)
	})
	for _, group := range file.Comments[first:] {
		if group.Pos() >= to {
			break
		}
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return stackDirective.MatchString(c.Text) }) {
			return true
		}
	}
	return false
}
