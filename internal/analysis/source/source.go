// Package source finds the code behind a frame on this machine.
package source

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/stack"
)

// Function is the declaration or literal that holds a line.
type Function struct {
	Path        string // absolute
	First, Last int64
	Lines       []string // from First to Last, safe to print
	// InLoop says that the line is in the body of one of its loops.
	InLoop bool
	// Locked are the locks that it holds at the line, and Locking is one that it takes there, each as in "s.mu".
	Locked  []string
	Locking string
	// HoldsConnection says that it has a transaction, rows or a connection open at the line.
	HoldsConnection bool
}

// Finder looks for files where a frame says, and by the end of that path in the current module.
type Finder struct {
	// Built, if not zero, is when the program was built here. Files changed since then do not count.
	Built time.Time
	files map[string]*file
}

type file struct {
	positions *token.FileSet
	syntax    *ast.File
	lines     []string
}

// Find returns nil unless some file has the frame's function around the frame's line.
func (f *Finder) Find(frame stack.Frame) *Function {
	if !strings.HasSuffix(frame.File, ".go") {
		return nil
	}
	for _, path := range candidates(frame.File) {
		if _, known := f.files[path]; !known {
			if f.files == nil {
				f.files = map[string]*file{}
			}
			f.files[path] = f.parse(path)
		}
		if file := f.files[path]; file != nil {
			if found := file.function(frame); found != nil {
				found.Path = path
				return found
			}
		}
	}
	return nil
}

// candidates serves programs that were built with -trimpath, or elsewhere.
func candidates(name string) (paths []string) {
	if filepath.IsAbs(name) {
		paths = append(paths, filepath.Clean(name))
	}
	here, err := os.Getwd()
	if err != nil {
		return paths
	}
	root := ModuleRoot(here)
	root = cmp.Or(root, here)
	for parts := strings.Split(name, "/"); len(parts) > 0; parts = parts[1:] {
		if relative := filepath.Join(parts...); filepath.IsLocal(relative) {
			paths = append(paths, filepath.Join(root, relative))
		}
	}
	return paths
}

// ModuleRoot returns the folder with the go.mod that governs dir, or "".
func ModuleRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (f *Finder) parse(path string) *file {
	const maxSize = 16 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize ||
		!f.Built.IsZero() && info.ModTime().After(f.Built) {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	parsed := &file{positions: token.NewFileSet(), lines: strings.Split(string(text), "\n")}
	// What did parse is enough, should the file have newer syntax.
	parsed.syntax, _ = parser.ParseFile(parsed.positions, path, text, parser.SkipObjectResolution)
	return parsed
}

var (
	nameParts = regexp.MustCompile(`[\pL\pN_]+`)
	closure   = regexp.MustCompile(`\.func\d+(\.\d+)*$`)
)

func (f *file) function(frame stack.Frame) *Function {
	line := func(pos token.Pos) int64 { return int64(f.positions.PositionFor(pos, false).Line) }
	holds := func(node ast.Node) bool { return line(node.Pos()) <= frame.Line && frame.Line <= line(node.End()) }
	words := nameParts.FindAllString(strings.TrimPrefix(frame.Func, stack.Package(frame.Func)), -1)
	for _, decl := range f.syntax.Decls {
		if !holds(decl) {
			continue
		}
		name := "init" // of the closures in variables
		if fn, ok := decl.(*ast.FuncDecl); ok {
			name = fn.Name.Name
		}
		if !slices.Contains(words, name) {
			return nil
		}
		var found ast.Node = decl
		for node := range ast.Preorder(decl) {
			if _, ok := node.(*ast.FuncLit); ok && holds(node) && closure.MatchString(frame.Func) {
				found = node
			}
		}
		fn := &Function{First: line(found.Pos()), Last: min(line(found.End()), int64(len(f.lines)))}
		for node := range ast.Preorder(found) {
			switch loop := node.(type) {
			case *ast.ForStmt:
				fn.InLoop = fn.InLoop || holds(loop)
			case *ast.RangeStmt:
				fn.InLoop = fn.InLoop || holds(loop.Body)
			}
		}
		fn.findHeld(found, frame.Line, func(n ast.Node) (first, last int64) { return line(n.Pos()), line(n.End()) })
		for _, text := range f.lines[fn.First-1 : fn.Last] {
			fn.Lines = append(fn.Lines, plaintext.Clean(strings.ReplaceAll(text, "\t", "    ")))
		}
		return fn
	}
	return nil
}
