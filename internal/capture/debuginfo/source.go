package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// source is what Omitted has read.
type source struct {
	positions  *token.FileSet
	sources    map[string]*ast.File
	byBareName map[string][]dwarf.Offset
	omitted    map[stack.Frame][]Local
}

func newSource() source {
	return source{positions: token.NewFileSet(), sources: map[string]*ast.File{}, omitted: map[stack.Frame][]Local{}}
}

// Omitted lists the pointers and maps that the source declares before some line, in the function around it, and the
// debug information lacks. The compiler leaves out a variable that only ever points into its own frame.
func (p *Program) Omitted(pc uint64, at stack.Frame, described []Local) []Local {
	omitted, known := p.omitted[at]
	if known || p.data == nil {
		return omitted
	}
	for name, value := range p.declarations(at) {
		if !slices.ContainsFunc(described, func(l Local) bool { return l.Name == name && l.Func == at.Func }) {
			for _, t := range p.typesOf(value, pc) {
				omitted = append(omitted, Local{Func: at.Func, Name: name, Type: t})
			}
		}
	}
	slices.SortStableFunc(omitted, func(a, b Local) int { return strings.Compare(a.Name, b.Name) })
	p.omitted[at] = omitted
	return omitted
}

// declarations gives the first value of each variable.
func (p *Program) declarations(at stack.Frame) map[string]ast.Expr {
	values := map[string]ast.Expr{}
	line := func(pos token.Pos) int64 { return int64(p.positions.Position(pos).Line) }
	ast.Inspect(p.parse(at.File), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl, *ast.FuncLit, *ast.BlockStmt:
			isAround := line(n.Pos()) <= at.Line && at.Line <= line(n.End())
			if _, isBlock := n.(*ast.BlockStmt); isAround && !isBlock {
				clear(values)
			}
			return isAround
		case *ast.AssignStmt:
			for i := 0; n.Tok == token.DEFINE && i < len(n.Rhs) && line(n.Pos()) <= at.Line; i++ {
				values[textOf(n.Lhs[i])] = n.Rhs[i]
			}
		case *ast.ValueSpec:
			for i := 0; i < min(len(n.Names), len(n.Values)) && line(n.Pos()) <= at.Line; i++ {
				values[n.Names[i].Name] = n.Values[i]
			}
		}
		return true
	})
	return values
}

// typesOf returns the types that an expression at an address may have, if it is a map or a pointer.
func (p *Program) typesOf(e ast.Expr, pc uint64) (types []*Type) {
	pointers := func(to ast.Expr) []*Type {
		if literal, ok := to.(*ast.CompositeLit); ok {
			to = literal.Type
		}
		for _, t := range p.namesakes(textOf(to)) {
			types = append(types, pointerTo(t))
		}
		return types
	}
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return pointers(e.X)
	case *ast.StarExpr:
		return pointers(e.X)
	case *ast.CompositeLit:
		return p.typesOf(e.Type, pc)
	case *ast.MapType:
		if len(p.namesakes(textOf(e))) == 0 {
			return p.mapsLike(textOf(e))
		}
	case *ast.CallExpr:
		switch name := bareName(textOf(e.Fun)); {
		case name == "new" && len(e.Args) > 0:
			return pointers(e.Args[0])
		case name == "make" && len(e.Args) > 0:
			return p.typesOf(e.Args[0], pc)
		default:
			for _, result := range p.resultsOf(name, pc) {
				types = append(types, p.typesOf(result, pc)...)
			}
			return types
		}
	}
	return slices.DeleteFunc(p.namesakes(textOf(e)), func(t *Type) bool { return t.Kind != Pointer })
}

// mapsLike makes up a type of map that was left out along with its only variable. That of its entries may be there.
func (p *Program) mapsLike(text string) (types []*Type) {
	header, table := p.typeOf(p.named["internal/runtime/maps.Map"]), p.typeOf(p.named["internal/runtime/maps.table"])
	if len(header.Fields) != 1 || len(table.Fields) != 1 {
		return nil
	}
	with := func(like *Type, field *Type) *Type {
		return &Type{Kind: Struct, Size: like.Size, Fields: []Field{{Offset: like.Fields[0].Offset, Type: field}}}
	}
	groups := p.namesakes("map.group" + strings.TrimPrefix(text, "map"))
	switch {
	case len(groups) > 0:
	case ofScalars.MatchString(text):
		groups = []*Type{byteType}
	case withPointers.MatchString(text):
		groups = []*Type{unsafeType}
	default:
		groups = []*Type{unsafeType, byteType}
	}
	for _, group := range groups {
		buffer := with(table.Fields[0].Type, &Type{Kind: Buffer, Size: Word, Elem: group})
		t := pointerTo(with(header, &Type{Kind: Directory, Size: Word, Elem: pointerTo(with(table, buffer))}))
		t.Name, types = text, append(types, t)
	}
	return types
}

// Where nothing else does, a map's text may tell whether its entries have pointers.
var (
	ofScalars    = regexp.MustCompile(`^map\[(u?int\d*|byte|rune)\](u?int\d*|float\d+|byte|rune|bool|struct\{\})$`)
	withPointers = regexp.MustCompile(`\*|\[\]|\b(string|any)\b`)
)

// resultsOf returns the first result of the functions of some name that may be inlined at an address.
func (p *Program) resultsOf(name string, pc uint64) (results []ast.Expr) {
	f, _ := p.functionAt(pc)
	if f.unit == nil || !p.inlined[name] {
		return nil
	}
	lines, _ := p.data.LineReader(f.unit)
	if lines == nil {
		return nil
	}
	for _, file := range lines.Files() {
		if file == nil {
			continue
		}
		for _, declaration := range p.parse(file.Name).Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Name.Name == name && d.Type.Results.NumFields() > 0 {
				results = append(results, d.Type.Results.List[0].Type)
			}
		}
	}
	return results
}

// parse returns an empty file for one that is not at hand.
func (p *Program) parse(path string) *ast.File {
	if p.sources[path] == nil {
		file, _ := parser.ParseFile(p.positions, path, nil, parser.SkipObjectResolution)
		p.sources[path] = cmp.Or(file, &ast.File{Name: new(ast.Ident)})
	}
	return p.sources[path]
}

// namesakes returns the types that a type in the source could mean, whatever their packages.
func (p *Program) namesakes(text string) (types []*Type) {
	if p.byBareName == nil {
		p.byBareName = map[string][]dwarf.Offset{}
		for _, name := range slices.Sorted(maps.Keys(p.named)) {
			bare := bareName(name)
			p.byBareName[bare] = append(p.byBareName[bare], p.named[name])
		}
	}
	for _, offset := range p.byBareName[bareName(text)] {
		types = append(types, p.typeOf(offset))
	}
	return types
}

var (
	qualifier = regexp.MustCompile(`[\w./%~-]+\.|·\d+|\s`)
	alias     = regexp.MustCompile(`\b(byte|rune|any)\b`)
	aliases   = map[string]string{"byte": "uint8", "rune": "int32", "any": "interface{}"}
)

// bareName spells a type or a function alike for the source and the compiler: without packages or type arguments.
func bareName(name string) string {
	if !strings.HasPrefix(name, "map[") && !strings.Contains(name, "map.group[") {
		name, _, _ = strings.Cut(name, "[")
	}
	return alias.ReplaceAllStringFunc(qualifier.ReplaceAllString(name, ""), func(a string) string { return aliases[a] })
}

func textOf(e ast.Expr) string {
	var text strings.Builder
	_ = printer.Fprint(&text, token.NewFileSet(), e) // it fails only on what is not a node
	return text.String()
}
