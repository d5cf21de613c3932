package inject

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var packageClause = regexp.MustCompile(`^package \w+`)

// useOfOS is what a source that imports package os loses when it becomes part of it.
var useOfOS = regexp.MustCompile(`"os"|\bos\.`)

// byteOrderMark is legal only at the very start of a file.
var byteOrderMark = []byte("\ufeff")

// apply returns the files to compile for package pkg in place of files. It
// writes the new and the edited ones to dir.
func (c change) apply(pkg, goos string, files []string, dir string) ([]string, error) {
	applied := map[string]bool{}
	edits := slices.DeleteFunc(slices.Clone(c.edits), func(e edit) bool { return e.system != "" && e.system != goos })
	edit := func(file string, source []byte) ([]byte, error) { return rewrite(file, source, edits, applied) }
	files, err := editEach(files, filepath.Join(dir, "goscope_edited_"), edit)
	if err != nil {
		return nil, err
	}
	for _, e := range edits {
		if !applied[e.function] && !e.optional {
			return nil, fmt.Errorf("it has no function %s", e.function)
		}
	}
	for _, name := range c.files {
		if isForOtherSystem(name, goos) {
			continue
		}
		file, err := writeSource(name, pkg, dir)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// editEach replaces each file for which edit returns a source with a copy, whose path begins with prefix.
func editEach(files []string, prefix string, edit func(file string, source []byte) ([]byte, error)) ([]string, error) {
	files = slices.Clone(files)
	for i, file := range files {
		source, err := os.ReadFile(file)
		if err == nil {
			source, err = edit(file, bytes.TrimPrefix(source, byteOrderMark))
		}
		if err == nil && source != nil {
			files[i] = prefix + filepath.Base(file)
			err = os.WriteFile(files[i], source, 0o666)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// writeSource writes one of the embedded sources to dir, as a file of package pkg.
func writeSource(name, pkg, dir string) (file string, err error) {
	source, err := sources.ReadFile(name)
	if err != nil {
		return "", err
	}
	if pkg == "os" {
		source = useOfOS.ReplaceAll(source, nil)
	}
	file = filepath.Join(dir, "goscope_"+path.Base(name))
	return file, os.WriteFile(file, packageClause.ReplaceAll(source, []byte("package "+path.Base(pkg))), 0o666)
}

func isForOtherSystem(name, goos string) bool {
	return slices.ContainsFunc(fullSystems, func(system string) bool {
		return system != goos && strings.HasSuffix(name, "_"+system+".go")
	})
}

// splice replaces the source from start to end.
type splice struct {
	start, end token.Pos
	text       string
}

// rewrite makes those edits whose functions are in source, and notes them in
// applied. It returns nil if there are none.
func rewrite(file string, source []byte, edits []edit, applied map[string]bool) ([]byte, error) {
	fset := token.NewFileSet()
	// A newer Go may have syntax that this parser lacks. What did parse is
	// enough, and real errors are the compiler's to report.
	syntax, _ := parser.ParseFile(fset, file, source, parser.SkipObjectResolution|parser.AllErrors)
	var splices []splice
	for _, decl := range syntax.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body == nil {
			continue
		}
		for _, e := range edits {
			if e.function != functionName(fn) {
				continue
			}
			found, err := e.splices(fn.Body)
			if err != nil {
				return nil, err
			}
			splices = append(splices, found...)
			applied[e.function] = true
		}
	}
	return spliced(fset, file, source, splices)
}

// spliced returns the changed source of a file, or nil if there are no splices.
func spliced(fset *token.FileSet, file string, source []byte, splices []splice) ([]byte, error) {
	if len(splices) == 0 {
		return nil, nil
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	// The directive keeps the original file's name in stack traces.
	out := fmt.Appendf(nil, "//line %s:1:1\n", file)
	slices.SortFunc(splices, func(a, b splice) int { return int(a.start - b.start) })
	offset := fset.File(splices[0].start).Offset
	copied := 0
	for _, s := range splices {
		out = append(out, source[copied:offset(s.start)]...)
		out = append(out, s.text...)
		copied = offset(s.end)
	}
	return append(out, source[copied:]...), nil
}

func (e edit) splices(body *ast.BlockStmt) ([]splice, error) {
	if e.prologue != "" {
		return []splice{{body.Lbrace + 1, body.Lbrace + 1, e.prologue + ";"}}, nil
	}
	var found []splice
	ast.PreorderStack(body, nil, func(node ast.Node, outer []ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		switch {
		case !ok || sourceOf(call.Fun) != e.call:
		case e.before == "":
			found = append(found, splice{call.Fun.Pos(), call.Fun.End(), e.standIn})
		default:
			statement := outer[len(outer)-1].Pos()
			found = append(found, splice{statement, statement, e.before + "; "})
		}
		return true
	})
	if len(found) != e.count {
		return nil, fmt.Errorf("%s has %d calls of %s, not %d", e.function, len(found), e.call, e.count)
	}
	return found, nil
}

func functionName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return fn.Name.Name
	}
	return strings.TrimPrefix(sourceOf(fn.Recv.List[0].Type), "*") + "." + fn.Name.Name
}

// sourceOf is types.ExprString, without the seconds that go/types would add to goscope's first build.
func sourceOf(expr ast.Expr) string {
	var text strings.Builder
	_ = printer.Fprint(&text, token.NewFileSet(), expr) // it fails only on what is not a node
	return text.String()
}
